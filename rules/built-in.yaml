# What the client brings to every request: its system prompt, tools, listings and agents, as the terminal interface
# sends them in an empty project. A row holds from its version on, and names only what changed. Figures are in claude-4.7
# tokens, unless they stand under a family or a model.

- since: 0.0.0
  source: Recordings of 2.1.240. What it lacks, such as subagents, is from recordings of 2.1.296.
  sizes:
    claude-3: {system: 6400, skills: 1175, agents: 676, tool_names: 125, environment: 170}
    claude-4.7: {system: 3250, skills: 1640, agents: 930, tool_names: 190, environment: 129}
  # The models whose system prompt is not their family's.
  system_prompts: {}
  # How much smaller the system prompt is without auto memory.
  memory_prompt: 670
  # The whole request of `--bare`.
  bare: {system: 90, tools: 1220}
  tools:
    loaded:
      claude-3: {Agent: 2135, AskUserQuestion: 1145, Bash: 2948, Edit: 421, Read: 675, ReportFindings: 587,
        Skill: 448, ToolSearch: 386, Workflow: 6004, Write: 258}
      claude-4.7: {Agent: 1016, AskUserQuestion: 1653, Bash: 1044, Edit: 323, Read: 601, ReportFindings: 792,
        Skill: 609, ToolSearch: 526, Workflow: 8249, Write: 207}
    # These are only named, as long as ToolSearch is there to load them.
    deferred: {CronCreate: 1667, CronDelete: 151, CronList: 91, EnterWorktree: 1395, ExitWorktree: 896,
      NotebookEdit: 611, SendMessage: 2025, TaskCreate: 968, TaskGet: 362, TaskList: 416, TaskStop: 265,
      TaskUpdate: 1386, WebFetch: 384, WebSearch: 287}
    # These load only for an agent that names them.
    on_request: {Glob: 248, Grep: 1259}
    # No subagent has these.
    main_only: [AskUserQuestion, ListAgents, ReportFindings, ScheduleWakeup, Workflow]
    # The earlier name of a tool, which settings may still use.
    renamed: {Task: Agent}
    # What the Workflow tool grows by where its guide can't be a bundled skill.
    workflow_guide: 0
    # Whether ToolSearch is there by default behind another address than Anthropic's.
    search_behind_gateway: false
  agents:
    # What the client puts around a custom agent's prompt, for the main thread and for a subagent.
    main_prompt: 70
    subagent_prompt: 470
    subagent_environment: 550
    # What `memory:` adds to the prompt, beside the agent's MEMORY.md, and the tools that it brings.
    memory_prompt: 4000
    memory_tools: [Read, Edit, Write]
    # `instructions` says which start-up files a subagent gets: `all`, `managed` or `none`.
    types:
      general-purpose: {prompt: 897, instructions: all, without: []}
      Explore: {prompt: 1161, instructions: none, without: &writers [Agent, Edit, NotebookEdit, Write]}
      Plan: {prompt: 1284, instructions: none, without: *writers}

- since: 2.1.296
  source: Recordings of 2.1.296.
  sizes:
    claude-3: {system: 6220, skills: 1530, agents: 714, tool_names: 121, environment: 833}
    claude-4.7: {system: 2010, skills: 2119, agents: 981, tool_names: 165, environment: 867}
  system_prompts: {haiku-5-5: 2790, fable-5-1: 3869}
  tools:
    loaded:
      claude-3: {Agent: 2272, Bash: 2784, ListAgents: 295, Read: 750, ScheduleWakeup: 1337, Workflow: 1459}
      claude-4.7: {Agent: 1204, Bash: 936, ListAgents: 390, Read: 688, ScheduleWakeup: 1861, Workflow: 2005}
    workflow_guide: 6250

- since: 2.1.304
  source: Recordings of 2.1.296 and 2.1.358. The release that changed it is known only roughly.
  tools: {search_behind_gateway: true}

- since: 2.1.341
  source: Recordings of 2.1.341 and 2.1.358.
  sizes:
    claude-3: {system: 6492, skills: 1675, agents: 746, tool_names: 175, environment: 956}
    claude-4.7: {system: 2377, skills: 2302, agents: 1029, tool_names: 237, environment: 994}
  system_prompts: {sonnet-5-6: 2720, haiku-5-5: 3102, fable-5-1: 3725, fable-5-2: 3725}
  tools:
    loaded:
      claude-3: {Agent: 2297, AskUserQuestion: 1006, Bash: 2957, ListAgents: 491, Read: 757, ReportFindings: 678,
        ScheduleWakeup: 1280, ToolSearch: 381, Workflow: 1535}
      claude-4.7: {Agent: 1641, AskUserQuestion: 1448, Bash: 1210, ListAgents: 634, Read: 719, ReportFindings: 912,
        ScheduleWakeup: 1769, Skill: 607, ToolSearch: 517, Workflow: 2096}
    deferred: {CronCreate: 1926, ExitWorktree: 1043, Monitor: 2952, SendMessage: 2171}
    on_request: {Glob: 253, Grep: 1310}
    workflow_guide: 6890
  agents:
    subagent_prompt: 555
    types: {general-purpose: {prompt: 985}, Explore: {prompt: 1249}, Plan: {prompt: 1372}}
