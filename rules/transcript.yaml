# How to read a transcript. One file can mix client versions, so this table holds for all of them.
# `wording` is the client's text around a field, in claude-4.7 tokens, from recordings of 2.1.240.

# From here on, an attachment reaches the model only if it has `rendered`.
rendered_since: 2.1.296
# Before this, the files that a compaction brought back are not in the transcript.
restored_logged_since: 2.1.143
# What such a compaction restored is worked out from at most this many earlier windows. These clients log no exit, and
# the further back a skill ran, the likelier it is that a restart has made the client forget it.
unlogged_windows: 3
# From here on, the client remembers a file that a shell command printed. It may do so earlier.
printed_remembered_since: 2.1.170
# From here on, a record marks where the client exited. 2.1.240 writes none.
exit_logged_since: 2.1.296
# The name of a project's folder of transcripts is cut here, and given a hash.
project_folder_chars: 200
# A first request with more than this that the transcript doesn't show holds earlier conversation.
largest_base: 80000
# No request is larger than this.
largest_usage: 20000000
# A schema that a tool search loads, and a document, until a request measures them.
unlogged_schema: 900
unlogged_document: 2500
emptied_result: 12

# A user record that starts like this is not a prompt.
not_prompts:
  - [<local-command-, command]
  - [<command-name>, command]
  # 2.1.296 logs the command as it was typed too.
  - ["/compact ", command]
  - [<bash-, command]
  - ["Caveat: The messages below", command]
  - ["[Request interrupted", command]
  - [<task-notification>, reminder]
  - [<teammate-message, reminder]
  - [Stop hook feedback, hook]
  - [<user-prompt-submit-hook>, hook]
  - [<session-start-hook>, hook]
# These commands are logged like the client's own, and yet their argument is the user's task and opens a turn.
task_commands: [goal]
# Nor is a record a prompt with such an `origin.kind`.
not_prompt_origins: [peer, task-notification]
# A prompt that starts like this was written by the client, around a plan that the model wrote.
plan_prompt_lead: "Implement the following plan:"
# The result of a call that the user refused starts with `lead`. What the user typed there follows `words_after`,
# and the client may add a note of its own.
refusal: {lead: "The user doesn't want to", words_after: "the user said:", note: "Note: The user's next message may"}
# The tag around a paste of several lines, from 2.1.358 on.
paste_tag: pasted_content
# A hook's context of more characters than this is replaced by a preview.
max_hook_chars: 10000
# What the client or an editor adds to a prompt.
added_tags: [system-reminder, ide_opened_file, ide_selection, ide_diagnostics, command-message]
skill_folder_lead: "Base directory for this skill: "
nested_agents_lead: "Contents of "
cut_marks: ["> Only the start of this file is shown", "skill content truncated for compaction", "<persisted-output>",
  "> WARNING: MEMORY.md is"]
# Hook events whose plain output reaches the model.
speaking_hooks: [SessionStart, UserPromptSubmit]
# What shows that the result of `/compact` holds a hook's output.
compaction_hook_marks: ["PreCompact [", "PostCompact ["]
# The contents of an attached file that the client remembers. An image or a PDF is not one.
remembered_contents: [text, notebook]
# The built-in hooks through which a nested AGENTS.md arrives.
agents_hooks: [tool.call, prompt.mention]

tools:
  reads: [Read]
  writes: [Edit, MultiEdit, Write, NotebookEdit]
  skill: Skill
  shell: Bash
  ends_planning: ExitPlanMode
  stops: [TaskStop, KillShell, KillBash]
  changes_tasks: [TaskCreate, TaskUpdate]
  # Shell commands that count as a read of their one file, each with a pattern for every option that it may have. An
  # option with its value is two words. From recordings of 2.1.240 and 2.1.358.
  printers:
    cat: [-n, --number]
    nl: []
    head: &lines ['-n ?\d+', '-\d+', '--lines[= ]\d+']
    tail: *lines
    sed: ['(-n|--quiet|--silent) \d+(,\d+)?p', '\d+(,\d+)?p -n']
  # These take a pattern before the file, and count only as the whole command and with a hit.
  searchers:
    grep: &plain_search ['-[niwxEFGPHh]+', '-[ABC] ?\d+', '--(after-|before-)?context=\d+', '--colou?r(=\w+)?',
      '--(line-number|ignore-case|word-regexp|line-regexp|extended-regexp|fixed-strings)']
    egrep: *plain_search
    fgrep: *plain_search
    rg: ['-[niwxFPHS]+', '-[ABC] ?\d+', '--(after-|before-)?context=\d+', '--color=\w+',
      '--(line-number|ignore-case|smart-case|word-regexp|fixed-strings)']
  # Commands that may stand beside a printer.
  bystanders: [echo, printf, "true"]

# Attachments with no structure of their own: the field that is sent, where there is no `rendered`. If it is a
# list, `each` may name the one key of its entries that is sent.
attachments:
  environment: {kind: environment}
  model: {kind: environment}
  session_context: {kind: environment}
  date: {kind: environment}
  remote_session_change: {kind: environment}
  auto_mode: {kind: environment, wording: 310}
  output_style_instructions: {kind: output-style, field: /style/prompt}
  output_style: {kind: reminder, wording: 25}
  plan_mode: {kind: plan-mode, wording: 1200}
  plan_mode_exit: {kind: reminder, wording: 45}
  plan_file_reference: {kind: plan, field: /planContent, wording: 75}
  directory: {kind: tool-result, field: /content, wording: 60}
  edited_text_file: {kind: edit, field: /snippet, wording: 110}
  queued_command: {kind: prompt, field: /prompt, wording: 80}
  diagnostics: {kind: reminder, field: /files, wording: 30}
  hook_additional_context: {kind: hook, field: /content, wording: 15}
  hook_blocking_error: {kind: hook, field: /blockingError/blockingError, wording: 30}
  hook_success: {kind: hook, field: /content, wording: 15}
  task_reminder: {kind: reminder, field: /content, each: subject, wording: 125}
  todo_reminder: {kind: reminder, field: /content, each: content, wording: 125}
  task_status: {kind: task, field: /description, wording: 110}
  read_truncation_notice: {kind: reminder, field: /banner, wording: 10}
  silent_turn_reminder: {kind: reminder, field: /text}
  selected_lines_in_ide: {kind: reminder, field: /content, wording: 45}
  opened_file_in_ide: {kind: reminder, wording: 45}
  date_change: {kind: reminder, wording: 35}
  total_tokens_reminder: {kind: reminder, wording: 20}
listing_wording: {skills: 20, agents: 50, tool_names: 90, mcp_instructions: 40}
