# What the planner needs: prices, the cache, usage limits and checkpoints. A row holds from its version on, and names
# only what changed.

- since: 0.0.0
  source: The documentation of August to December 2026, and recordings of 2.1.240, 2.1.296 and 2.1.358.
  # List prices in USD per million tokens, by a model's name in models.yaml. `dated` is the month of the page on
  # platform.claude.com/docs. A request of more than `long.over` tokens costs `long.times` as much.
  # Reported by others, and not on those pages: the read prices of opus-5-6 and the 5.5 Sonnet and Haiku, and
  # fable-5-2's cache prices. Those of sonnet-5-6 are what 2.1.358 itself charges.
  prices:
    opus-4: &opus-4 {input: 15, write_5m: 18.75, write_1h: 30, read: 1.5, output: 75, dated: 2026-08}
    opus-4-1: *opus-4
    opus-4-5: &opus-4-5 {input: 5, write_5m: 6.25, write_1h: 10, read: 0.5, output: 25, dated: 2026-08}
    opus-4-6: *opus-4-5
    opus-4-7: *opus-4-5
    opus-4-8: *opus-4-5
    opus-5: *opus-4-5
    opus-5-5: {input: 4, write_5m: 5, write_1h: 8, read: 0.2, output: 20, dated: 2026-10}
    opus-5-6: {input: 4, write_5m: 5, write_1h: 8, read: 0.2, output: 20, dated: 2026-12}
    sonnet-4: &sonnet-4 {input: 3, write_5m: 3.75, write_1h: 6, read: 0.3, output: 15, dated: 2026-08}
    sonnet-4-5: *sonnet-4
    sonnet-4-6: *sonnet-4
    sonnet-5: {input: 2, write_5m: 2.5, write_1h: 4, read: 0.2, output: 10, dated: 2026-08}
    sonnet-5-5: {input: 2, write_5m: 2.5, write_1h: 4, read: 0.1, output: 10, dated: 2026-10}
    sonnet-5-6: {input: 2, write_5m: 2.5, write_1h: 4, read: 0.1, output: 10, dated: 2026-12}
    haiku-4-5: {input: 1, write_5m: 1.25, write_1h: 2, read: 0.1, output: 5, dated: 2026-08}
    haiku-5-5:
      {input: 0.1, write_5m: 0.125, write_1h: 0.2, read: 0.01, output: 0.5, dated: 2026-10,
       long: {over: 100000, times: 5}}
    fable-5: {input: 10, write_5m: 12.5, write_1h: 20, read: 1, output: 50, dated: 2026-09}
    fable-5-1: {input: 10, write_5m: 12.5, write_1h: 20, read: 0.25, output: 50, dated: 2026-09}
    fable-5-2: {input: 8, write_5m: 10, write_1h: 16, read: 0.2, output: 40, dated: 2026-11}
  # The alias that is weighed against a model of each family.
  other_model: {fable: opus, opus: sonnet, sonnet: haiku, haiku: sonnet}
  cache:
    short_minutes: 5
    long_minutes: 60
    # The instructions that a request for a summary adds to the window.
    summary_request_tokens: 2000
    # An idle session larger than this compacts before its long cache expires.
    idle_compaction_over: null
    # Whether `promptCacheTtl` chooses the lifetime.
    can_be_long: false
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
