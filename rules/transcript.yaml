# How to read a transcript. One file can mix client versions, so this table holds for all of them.
# `wrapper_tokens` is the client's text around a field, in claude-4.7 tokens, from recordings of 2.1.240.

# From here on, an attachment reaches the model only if it has `rendered`.
rendered_since: 2.1.296
# Before this, the files that a compaction brought back are not in the transcript.
restored_logged_since: 2.1.143
# From here on, the client remembers a file that a shell command printed. It may do so earlier.
printed_remembered_since: 2.1.143
# From here on, a record marks where the client exited. 2.1.240 writes none.
exit_logged_since: 2.1.296
# From here on, the coloured grid of `/context` is logged and not sent. It starts with one of these.
context_grid_unsent_since: 2.1.358
context_grid_leads: ["<local-command-stdout> \e[1mContext usage", "<local-command-stdout> \e[1mContext Usage"]
# The warning that is sent around a task's notification and not logged, from `rendered_since` on.
notification_warning: 150
# The name of a project's folder of transcripts is cut here, and given a hash.
project_dir_chars: 200
# No request is larger than this.
max_usage: 20000000
# The values of a usage's `inference_geo` for which 2.1.358 charges more.
dearer_geos: [us]
# The note that replaces a result which the client has emptied.
emptied_result: 12

# What the client logs when the user presses Esc.
interrupted: &interrupted "[Request interrupted"
# A user record that starts like this is not a prompt.
not_prompts:
  - [<local-command-, command]
  - [<command-name>, command]
  # 2.1.296 logs the command as it was typed too.
  - ["/compact ", command]
  - [<bash-, command]
  - ["Caveat: The messages below", command]
  - [*interrupted, command]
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
# How the result starts of a call that the client did not run.
unrun_leads: ["<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled: parallel tool", "Permission to use "]
# The tag around a paste of several lines, from 2.1.358 on.
paste_tag: pasted_content
# A hook's context of more characters than this is replaced by a preview.
max_hook_chars: 10000
# From here on, a plugin's module runs, and can add context of any length after a compaction. 2.1.285 runs none.
modules_since: 2.1.286
# From here on, a module's command can print text that the model is not sent.
display_only_since: 2.1.326
# From here on, `--continue` keeps to a compaction that a module made with no summary.
instant_since: 2.1.347
# The tag around what the client itself tells the model.
reminder_tag: system-reminder
# What stands between a line's number and its text, in any version.
number_separators: ["\t", "→"]
# The parameters that say what a call is about. The first that it has counts.
subject_parameters: [command, url, query, pattern, description, skill, subject]
# The folders in which the client saves a result that is too long to send.
saved_result_dirs: [tool-results]
# It writes the output of a background task to DIR/ID with this ending.
task_output_file: {dir: tasks, ending: .output}
# The `<status>` of a background task that is over, where its output is asked for.
ended_statuses: [completed, failed, killed, stopped]
# The one of them that means success.
completed_status: completed
# The tag around a command that the user ran with `!`.
user_shell_tag: bash-input
# The tag around what it printed.
user_shell_output_tag: bash-stdout
# The tag around its errors.
user_shell_error_tag: bash-stderr
# What `/model` prints before the model's display name.
model_set_lead: "<local-command-stdout>Set model to "
# The tag of the record that follows a compaction which the client made while the user was away.
idle_compaction_tag: compacted_while_away
# The tag around the editor's selection in a prompt, and what stands before the path in it.
selection: {tag: ide_selection, path_after: " from "}
# The folder of a session's subagents, in the one that bears the session's id.
subagents_dir: subagents
# The type of a subagent whose call names none.
default_agent: general-purpose
# The client's own agents. Only newer listings say which those are.
built_in_agents: [general-purpose, Explore, Plan, claude, claude-code-guide, statusline-setup]
# Before this version a listing has the client's own skills on both sides of the user's, so they are known by name.
bundled_last_since: 2.1.129
early_bundled_skills: [update-config, keybindings-help, simplify, fewer-permission-prompts, loop, schedule, claude-api,
  init, statusline, review, security-review, insights, team-onboarding]
# The servers whose names start like this come from an account or a plugin, and stand in no list of the project's.
account_server_lead: claude_ai_
plugin_server_lead: plugin_
# How the two are spelt in `/mcp`.
account_server_name: "claude.ai "
plugin_server_name: "plugin:"
# The skills whose names start with one of these come with an account or the desktop app, and from no plugin.
account_namespaces: [anthropic-skills]
# What the client or an editor adds to a prompt.
added_tags: [system-reminder, ide_opened_file, ide_selection, ide_diagnostics, command-message]
skill_dir_lead: "Base directory for this skill: "
nested_agents_lead: "Contents of "
cut_marks: ["> Only the start of this file is shown", "skill content truncated for compaction", "<persisted-output>",
  "> WARNING: MEMORY.md is"]
# Hook events whose plain output reaches the model.
speaking_hooks: [SessionStart, UserPromptSubmit]
# Hook events whose output reaches it only in the result of `/compact`, after `EVENT [COMMAND]`.
compaction_hooks: [PreCompact, PostCompact]
# The contents of an attached file that the client remembers. An image or a PDF is not one.
remembered_contents: [text, notebook]
# The built-in hooks through which a nested AGENTS.md arrives.
agents_hooks: [tool.call, prompt.mention]

# What each tool does, as far as that matters beyond its tokens. Only `bash` can count as a read of what it prints.
tools:
  Read: read
  Edit: edit
  MultiEdit: edit
  Write: edit
  NotebookEdit: edit
  Grep: search
  Glob: search
  LS: search
  WebFetch: fetch
  WebSearch: fetch
  ListMcpResourcesTool: fetch
  ReadMcpResourceTool: fetch
  Bash: bash
  PowerShell: other-shell
  Task: delegate
  Agent: delegate
  Skill: skill
  ExitPlanMode: end-planning
  TaskOutput: read-task
  BashOutput: read-task
  TaskStop: stop-task
  KillShell: stop-task
  KillBash: stop-task
  TodoWrite: set-todos
  TaskCreate: add-todo
  TaskUpdate: update-todo

# The parameters that the client adds to a call after the model has made it, if the last of them is there. They are not sent.
added_parameters:
  ExitPlanMode: [plan, planFilePath]

# The types of line and of attachment that are known to hold nothing for the model. `verify` lists any other.
unsent_records: [agent-name, api-request, api-request-blob, api-request-route, api-request-shape, atis-latch,
  bridge-session, call-started, file-history-delta, file-history-snapshot, frame-link, last-prompt, mode,
  permission-mode, progress, summary, tools-used, worktree-state]
unsent_attachments: [already_read_file, command_permissions, deferred_tools_record, edited_image_file, goal_status,
  hook_cancelled, hook_deferred_tool, hook_error_during_execution, hook_non_blocking_error, hook_permission_decision,
  max_turns_reached, structured_output]

# Attachments with no structure of their own: the field that is sent, where there is no `rendered`. If it is a
# list, `each` may name the one key of its entries that is sent.
attachments:
  environment: {kind: environment}
  model: {kind: environment}
  session_context: {kind: environment}
  date: {kind: environment}
  remote_session_change: {kind: environment}
  auto_mode: {kind: environment, wrapper_tokens: 310}
  output_style_instructions: {kind: output-style, field: /style/prompt}
  output_style: {kind: reminder, wrapper_tokens: 25}
  plugin_note: {kind: hook, field: /content, wrapper_tokens: 25}
  plan_mode: {kind: plan-mode, wrapper_tokens: 1200}
  plan_mode_exit: {kind: reminder, wrapper_tokens: 45}
  plan_file_reference: {kind: plan, field: /planContent, wrapper_tokens: 75}
  directory: {kind: tool-result, field: /content, wrapper_tokens: 60}
  edited_text_file: {kind: edit, field: /snippet, wrapper_tokens: 110}
  queued_command: {kind: prompt, field: /prompt, wrapper_tokens: 80}
  diagnostics: {kind: reminder, field: /files, wrapper_tokens: 30}
  hook_additional_context: {kind: hook, field: /content, wrapper_tokens: 15}
  hook_blocking_error: {kind: hook, field: /blockingError/blockingError, wrapper_tokens: 30}
  hook_success: {kind: hook, field: /content, wrapper_tokens: 15}
  hook_stopped_continuation: {kind: hook, field: /message, wrapper_tokens: 15}
  task_reminder: {kind: reminder, field: /content, each: subject, wrapper_tokens: 125}
  todo_reminder: {kind: reminder, field: /content, each: content, wrapper_tokens: 125}
  task_status: {kind: task, field: /description, wrapper_tokens: 110}
  read_truncation_notice: {kind: reminder, field: /banner, wrapper_tokens: 10}
  silent_turn_reminder: {kind: reminder, field: /text}
  selected_lines_in_ide: {kind: reminder, field: /content, wrapper_tokens: 45}
  opened_file_in_ide: {kind: reminder, wrapper_tokens: 45}
  date_change: {kind: reminder, wrapper_tokens: 35}
  total_tokens_reminder: {kind: reminder, wrapper_tokens: 20}
  auto_mode_exit: {kind: reminder, wrapper_tokens: 65}
  plan_mode_reentry: {kind: reminder, wrapper_tokens: 300}
  # It is repeated later in a third of this length.
  ultra_effort_enter: {kind: reminder, wrapper_tokens: 105}
  ultra_effort_exit: {kind: reminder, wrapper_tokens: 30}
  ultrathink_effort: {kind: reminder, wrapper_tokens: 45}
  workflow_keyword_request: {kind: reminder, wrapper_tokens: 50}
  agent_mention: {kind: reminder, wrapper_tokens: 45}
  at_mention_reference: {kind: reminder}
  pdf_reference: {kind: reminder, wrapper_tokens: 140}
  budget_usd: {kind: reminder, wrapper_tokens: 20}
listing_wrappers: {skills: 20, agents: 50, tool_names: 90, mcp_instructions: 40}
