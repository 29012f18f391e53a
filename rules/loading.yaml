# What the client loads, when, and where it cuts. A row holds from its version on, and names only what changed.
# Characters are UTF-16 units. `wrapper_tokens` is the client's text around an item, in claude-4.7 tokens.

- since: 0.0.0
  source: Recordings of 2.1.240.
  # What the client calls its files. A folder's instructions load in this order: CLAUDE.md, the one in .claude, the
  # rules, the local one, and AGENTS.md.
  names:
    claude_md: CLAUDE.md
    dot_claude_md: .claude/CLAUDE.md
    claude_local_md: CLAUDE.local.md
    agents_md: [AGENTS.md, .claude/AGENTS.md]
    skill_md: SKILL.md
    memory_md: MEMORY.md
    settings: settings.json
    local_settings: settings.local.json
    servers: .mcp.json
    state: .claude.json
    plugin_dir: .claude-plugin
    # The marketplace in the id of a plugin that lies among the user's skills.
    skills_market: skills-dir
    # What a plugin can bring that works without being called: keys of its manifest, and names in its folder.
    unasked_plugin_parts:
      keys: [hooks, lspServers, outputStyles, monitors, modules]
      files: [hooks, .lsp.json, output-styles, monitors, bin, settings.json]
    # The log of every prompt that was typed, with its session and the folder in which that began.
    prompt_history: history.jsonl
    # The client's own commands, which a skill of the same name takes over: the menu of 2.1.358, and from the
    # documentation the aliases and those of other versions and accounts.
    commands: [add-dir, advisor, agents, artifacts, auto-mode-setup, autocompact, background, batch, branch, btw, bug, cd,
      changelog, checkpoint, chrome, claude-api, clear, code-review, color, compact, config, context, continue, copy, cost,
      dataviz, debug, deep-research, desktop, diff, doctor, effort, exit, export, extra-usage, fast, feedback,
      fewer-permission-prompts, focus, fork, goal, help, hooks, ide, init, insights, install-github-app, install-slack-app,
      keybindings, keybindings-help, list-agents, login, logout, loop, mcp, memory, mobile, model, new, output-style,
      permissions, plan, plugin, plugin-authoring, powerup, pr-comments, privacy-settings, quit, radio, recap,
      release-notes, reload-plugins, reload-skills, remote-control, rename, reset, resume, review, rewind, run,
      run-skill-generator, sandbox, schedule, scroll-speed, security-review, settings, simplify, skills, stats, status,
      statusline, stickers, subtask, tasks, team-onboarding, teleport, terminal-setup, theme, todos, tui, update-config,
      upgrade, usage, verify, vim, voice, workflow-authoring, workflows]
    # The client's folder in a project and in the home folder, and the folders in it.
    config_dir: .claude
    config_dirs: {rules: rules, skills: skills, commands: commands, agents: agents, output-styles: output-styles,
      worktrees: worktrees, plans: plans, tasks: tasks, projects: projects, plugins: plugins, workflows: workflows,
      agent-memory: agent-memory, agent-memory-local: agent-memory-local}
  max_file_bytes: 4194304
  home_folder_loads_beside_config_dir: true
  start_imports_load_again: true
  worktrees_are_bases: false
  # Whether a nested CLAUDE.md is only a note when a link gives its folder a second name.
  linked_dir_loads_once: false
  # The folders of `.claude` that a worktree takes from its main checkout when it has none of its own.
  worktrees_borrow: [agents, commands, output-styles]
  # The folders in which no command or agent is looked for.
  unsearched_dirs: []
  # Whether Write and Edit load the rules and nested files that Read does.
  writes_load: false
  agents_md: false
  # A nested AGENTS.md over this length shrinks to a preview.
  agents_preview: {over_chars: 100000, chars: 2000}
  # Where on-demand files are cut, by the size of the model's window.
  on_demand_cuts: []
  imports:
    hops: 4
    # Dropped from the end of a path that then ends in .md.
    trailing_punctuation: ""
    extensions: [md, txt, text, rst, adoc, org, tex, json, yaml, yml, toml, ini, cfg, conf, env, xml, html, css, scss,
      csv, js, jsx, ts, tsx, mjs, cjs, py, rb, go, rs, java, kt, c, h, cpp, cs, swift, sh, ps1, php, sql, graphql,
      proto, vue, svelte, astro, lock, log, gradle, properties, dart, ex, lua, asciidoc, bash, bat, cc, clj, cljc, cljs, cmake,
      cmd, config, cts, cxx, diff, edn, ejs, elm, erb, erl, exs, f, f90, f95, fish, for, gql, hbs, hpp, hrl, hs, htm,
      hxx, jade, kts, latex, less, lhs, make, makefile, ml, mli, mts, patch, pl, pm, pug, pyi, pyw, r, rake, sass, sbt,
      scala, zsh]
  frontmatter:
    # If the YAML fails, a top-level value that holds one of these is tried again as a literal string.
    retried: ["*", "{", "}", "[", "]", "`", ": ", "@", "#", "&", "!", "|", ">", "%"]
    retries_crlf: false
    # Whether a list over several lines may end in a comma and then a `]` in the first column.
    comma_before_unindented_bracket: false
    nested_braces: false
    # What the braces of one file may expand to. A pattern that doesn't fit keeps its braces as literal text.
    brace_patterns: 1000
    brace_bytes: 4194304
  memory: {lines: 200, chars: 25000, quotes_lost_chars: 0, line_prefix: ""}
  read:
    max_bytes: 262144
    page_tokens: 25000
    page_share: 0.85
    # What is attached of a mentioned file that is over `page_tokens`.
    mention_lines: 2000
    binary_extensions: [7z, a, avif, bin, bmp, bz2, class, dat, data, db, dll, doc, docx, dylib, exe, gz, ico, iso, jar,
      lib, lockb, mov, mp3, mp4, node, o, obj, odt, otf, parquet, ppt, pptx, psd, pyc, rar, so, sqlite, sqlite3, tar,
      tgz, tiff, ttf, wasm, wav, woff, woff2, xls, xlsx, xz, zip]
    repeat_is_a_note: true
    number_width: 6
    number_separator: "→"
  listing:
    # A larger file is skipped.
    skill_bytes: 1000000
    command_bytes: 1048576
    agent_bytes: 1048576
    stand_in_chars: 100
    description_chars: 1536
    budget_share: 0.01
    shows_other_name: false
    usage_half_life_days: 7
    usage_floor: 0.1
    # A listing has the user's skills first. The client's own start with one of this many at the head of `bundled`.
    leading_bundled: 2
    # The characters that each bundled skill takes in a listing that overflows.
    bundled:
      - [dataviz, 1146]
      - [update-config, 707]
      - [keybindings-help, 248]
      - [simplify, 188]
      - [fewer-permission-prompts, 191]
      - [loop, 314]
      - [claude-api, 1082]
      - [run, 368]
      - [init, 6]
      - [security-review, 17]
  # The size of each built-in output style, in claude-4.7 tokens.
  built_in_styles: {Explanatory: 300, Learning: 1540}
  wrapper_tokens:
    preamble: 107
    heading: 18
    on_demand: 21
    cut: 50
    memory_block: 0
    memory_cut: 100
    note: 30
    skill_launch: 8
    nested_skill: 30
    output_style: 45
  # Seen on 2.1.358, and assumed for every version.
  settings:
    # One value of another shape makes the client ignore the whole file.
    shapes:
      flag: [autoCompactEnabled, autoMemoryEnabled, disableAllHooks, disableBundledSkills, includeCoAuthoredBy]
      text: [autoMemoryDirectory, model, outputStyle]
      number: [cleanupPeriodDays]
      count: [skillListingMaxDescChars]
      share: [skillListingBudgetFraction]
      list: [permissions.deny]
      texts: [claudeMdExcludes]
      object: [env, statusLine]
      switches: [enabledPlugins]
      overrides: [skillOverrides]
    hooks:
      # A hook for one of these events that is malformed, or out of its place, makes the client ignore the whole file.
      guards: [PreToolUse, PermissionRequest]
      other_events: [ConfigChange, CwdChanged, DirectoryAdded, Elicitation, ElicitationResult, FileChanged,
        InstructionsLoaded, MessageDisplay, Notification, PermissionDenied, PostCompact, PostModelSwitch, PostToolBatch,
        PostToolUse, PostToolUseFailure, PreCompact, PreModelSwitch, SessionEnd, SessionStart, Setup, Stop, StopFailure,
        SubagentStart, SubagentStop, TaskCompleted, TaskCreated, TeammateIdle, UserPromptExpansion, UserPromptSubmit,
        WorktreeCreate, WorktreeRemove]
      # The client looks for a hook out of its place under every key but these, at least this many levels down.
      unsearched: [enabledPlugins, env, extraKnownMarketplaces, mcpServers, pluginConfigs, skillOverrides]
      search_depth: 4
      # The keys of every hook, and those of each type. Any other key may hold anything.
      shapes: {positive: [timeout], text: [if, statusMessage], flag: [once]}
      types:
        command:
          required: [command]
          shapes: {text: [command, rewakeMessage, rewakeSummary], texts: [args], flag: [async, asyncRewake]}
          choices: {shell: [bash, powershell], onFailure: &on_failure [block, continue]}
        http:
          required: [url]
          shapes: {url: [url], named-texts: [headers], texts: [allowedEnvVars]}
          choices: {onFailure: *on_failure}
        prompt: {required: [prompt], shapes: {text: [prompt, model], flag: [continueOnBlock]}}
        agent: {required: [prompt], shapes: {text: [prompt, model]}}
        mcp_tool: {required: [server, tool], shapes: {text: [server, tool], object: [input]}}
    skill_overrides: ["on", "off", name-only, user-invocable-only]
    # The values of the option `instructionFiles`.
    instruction_files: {claude-md-and-agents-md: both, claude-md: claude-md, managed-only: managed}

- since: 2.1.98
  source: Published transcripts.
  read: {number_width: 0, number_separator: "\t"}

- since: 2.1.277
  source: The documentation.
  agents_md: true

- since: 2.1.288
  source: The documentation.
  writes_load: true

- since: 2.1.296
  source: Recordings of 2.1.296.
  start_imports_load_again: false
  worktrees_are_bases: true
  worktrees_borrow: [agents, commands, output-styles, skills]
  memory: {quotes_lost_chars: 80}
  listing:
    shows_other_name: true
    bundled:
      - [dataviz, 1447]
      - [update-config, 707]
      - [keybindings-help, 248]
      - [code-review, 642]
      - [simplify, 188]
      - [fewer-permission-prompts, 191]
      - [loop, 344]
      - [claude-api, 1082]
      - [workflow-authoring, 252]
      - [run, 368]
      - [plugin-authoring, 268]
      - [init, 6]
      - [security-review, 17]
  wrapper_tokens: {preamble: 82}

- since: 2.1.309
  source: The documentation, and recordings of 2.1.358.
  on_demand_cuts: [{window: 0, chars: 40000}, {window: 1000000, chars: 150000}]

- since: 2.1.327
  source: Recordings of 2.1.304 and 2.1.327.
  read: {repeat_is_a_note: false}
  frontmatter: {comma_before_unindented_bracket: true}

- since: 2.1.333
  source: A recording of 2.1.333.
  frontmatter: {retries_crlf: true}

- since: 2.1.335
  source: A recording of 2.1.335.
  frontmatter: {nested_braces: true}

- since: 2.1.339
  source: A recording of 2.1.339.
  imports: {trailing_punctuation: ".,;:!?)]}"}

- since: 2.1.341
  source: Recordings of 2.1.341 and 2.1.358.
  memory: {line_prefix: "> "}
  listing:
    bundled:
      - [dataviz, 1447]
      - [update-config, 707]
      - [keybindings-help, 248]
      - [code-review, 1075]
      - [simplify, 188]
      - [fewer-permission-prompts, 191]
      - [loop, 344]
      - [claude-api, 1186]
      - [workflow-authoring, 252]
      - [run, 368]
      - [plugin-authoring, 275]
      - [init, 6]
      - [security-review, 17]

- since: 2.1.347
  source: A recording of 2.1.347.
  home_folder_loads_beside_config_dir: false

- since: 2.1.351
  source: A recording of 2.1.351.
  wrapper_tokens: {memory_block: 105}

- since: 2.1.358
  source: Recordings of 2.1.341 and 2.1.358.
  linked_dir_loads_once: true
  unsearched_dirs: [node_modules]
