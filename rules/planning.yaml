# What the planner needs: the cache, usage limits and checkpoints. A row holds from its version on, and names
# only what changed.

- since: 0.0.0
  source: The documentation of August to December 2026, and recordings of 2.1.240, 2.1.296 and 2.1.358.
  # The alias that is weighed against a model of each family.
  other_model: {fable: opus, opus: sonnet, sonnet: haiku, haiku: sonnet}
  # The alias that `audit` weighs against a family that is dearer than the default, or against a pinned model.
  usual_model: {fable: opus, mythos: opus, opus: opus, sonnet: sonnet}
  cache:
    short_minutes: 5
    long_minutes: 60
    # The instructions that a request for a summary adds to the window.
    summary_request_tokens: 2000
    # An idle session larger than this compacts before its long cache expires.
    idle_compaction_over: null
    # Whether `promptCacheTtl` chooses the lifetime, and `subagentPromptCacheTtl` that of a subagent's cache.
    can_be_long: false
    can_be_long_in_subagents: false
  # Whether `/autocompact` sets the window, and whether it does so for one model only.
  autocompact: {is_known: false, is_per_model: false}
  checkpoints: {max: 100, days: 30}
  limits:
    continues_by_itself: false
    longest_wait_hours: 24
    max_continuations: 3
    # An `entrypoint` that starts like this is print mode or the SDK.
    unattended_entrypoint: sdk
    # Each `rateLimitType`, its name in the client's message, and the family of models that it is confined to.
    kinds:
      - {id: seven_day_opus, name: Opus, family: opus}
      - {id: seven_day_sonnet, name: Sonnet, family: sonnet}
      - {id: five_hour, name: session}
      - {id: seven_day, name: weekly}
      - {id: overage, name: extra usage}
    wait_began: Usage limit reached
    wait_cancelled: Automatic continue cancelled
    commands_that_end_a_wait: [exit, quit, clear, rewind, resume, login]

- since: 2.1.234
  source: The documentation of November 2026, as reported by others.
  limits: {continues_by_itself: true}

- since: 2.1.240
  source: Recordings of 2.1.200, which lacks it, and 2.1.240.
  autocompact: {is_known: true}

- since: 2.1.290
  source: Reported by others.
  cache: {idle_compaction_over: 200000}

- since: 2.1.296
  source: Recordings of 2.1.240 and 2.1.296.
  cache: {can_be_long: true}
  autocompact: {is_per_model: true}

- since: 2.1.304
  source: Recordings of 2.1.296 and 2.1.304.
  cache: {can_be_long_in_subagents: true}
