# What a compaction does to each kind of item. A row holds from its version on, and names only what changed.
# `wrapper_tokens` is the client's text around an item, in claude-4.7 tokens.

- since: 0.0.0
  source: The documented table, and published transcripts of 2.0.76 to 2.1.143.
  fates:
    system-prompt: stays
    output-style: stays
    tools: stays
    mcp-tools: stays
    instructions: reloaded
    rule: reloaded
    memory: reloaded
    plan: reloaded
    plan-mode: reloaded
    agent-entry: reloaded
    tool-names: reloaded
    mcp-listing: reloaded
    environment: reloaded
    skill-entry: dropped
    loaded-schema: dropped
    nested-instructions: on-demand
    path-rule: on-demand
    nested-agents: on-demand
    skill: reinjected
  keeps_last_response: false
  # Whether a new process finds the nested and conditional skills of the window's reads again.
  restart_reveals_skills: true
  # Whether the loaded tools of a server that has gone leave the window.
  drops_withdrawn_tools: false
  files:
    slots: 5
    small_files_return: true
    large_tokens: 5000
    # A file this short is not counted at all, so it is never large.
    uncounted_chars: 5000
    uncounted_chars_by_extension: {json: 2500}
    # Set where a nested file or path rule returns as instructions: the most characters that it may have.
    nested_as_instructions_chars: null
    # Whether a file is restored although the kept messages hold it as an attachment.
    restores_what_kept_holds: true
    # Whether a nested file that came back as a path loads on the next match, and is forgotten if it was too long.
    nested_path_loads_again: false
  skills: {chars_per_token: 4, each_tokens: 5000, total_tokens: 25000, cut_chars: 19900}
  # The task list is shown once the model has written this many records without changing it.
  task_list_after: 10
  wrapper_tokens:
    summary: 270
    command: 125
    file: 60
    path: 50
    skills: 210
    skill: 25
    skill_cut: 28
    skills_lost: 0
    schemas_lost: 0
    plan: 75
    task: 120
    task_list: 125

- since: 2.1.219
  source: A published transcript of 2.1.219, and recordings of 2.1.240 and 2.1.296.
  keeps_last_response: true

- since: 2.1.304
  source: Recordings of 2.1.303 and 2.1.304.
  fates: {skill-entry: reloaded}

- since: 2.1.345
  source: Recordings of 2.1.341, 2.1.345 and 2.1.358.
  restart_reveals_skills: false
  files:
    small_files_return: false
    nested_as_instructions_chars: 20000
    restores_what_kept_holds: false
    nested_path_loads_again: true
  wrapper_tokens: {summary: 320, path: 70, skill_cut: 54}

- since: 2.1.347
  source: Recordings of 2.1.347 and 2.1.358.
  wrapper_tokens: {summary: 230, skills_lost: 130}

- since: 2.1.358
  source: Recordings of 2.1.358.
  drops_withdrawn_tools: true
  wrapper_tokens: {schemas_lost: 105}
