# Models, their windows and the client's fixed overhead. A row holds from its version on, and names only what changed.

- since: 0.0.0
  source: The documentation, and published transcripts of 1.0.24 to 2.1.219.
  newest_client: 2.1.358
  # A model's id without `claude-` and its date.
  models:
    3-5-haiku: {generation: "4", window: small}
    3-5-sonnet: {generation: "4", window: small}
    3-7-sonnet: {generation: "4", window: small}
    opus-4: {generation: "4", window: small}
    opus-4-1: {generation: "4", window: small}
    sonnet-4: {generation: "4", window: small}
    sonnet-4-5: {generation: "4", window: small}
    haiku-4-5: {generation: "4", window: small}
    opus-4-5: {generation: "4.6", window: small}
    opus-4-6: {generation: "4.6", window: small-buffered}
    sonnet-4-6: {generation: "4.6", window: small-buffered}
    opus-4-7: {generation: "4.7", window: first-large}
    opus-4-8: {generation: "4.8", window: large}
    opus-5: {generation: "5", window: large}
    opus-5-5: {generation: "5", window: large}
    opus-5-6: {generation: "5", window: newest}
    sonnet-5: {generation: "5", window: large}
    sonnet-5-5: {generation: "5", window: large}
    sonnet-5-6: {generation: "5", window: newest}
    haiku-5-5: {generation: "5", window: large}
    fable-5: {generation: "5", window: first-large}
    fable-5-1: {generation: "5", window: first-large}
    fable-5-2: {generation: "5", window: newest}
  unknown_model: {generation: "5", window: unknown}
  # `framing` is what the API charges around text. `wrapper_scale` turns claude-4.7 tokens into the family's.
  generations:
    "4":
      {family: claude-3, wrapper_scale: 0.75, keeps_thinking: false, listing_chars_per_token: 4,
       framing: &old {message: 3, call: 34, parameter: 14, result: 12, image_patch: 28, max_image: 1568}}
    "4.6":
      {family: claude-3, wrapper_scale: 0.75, keeps_thinking: true, listing_chars_per_token: 4,
       framing: *old}
    "4.7":
      {family: claude-4.7, wrapper_scale: 1, keeps_thinking: true, listing_chars_per_token: 4,
       framing: {message: 3, call: 42, parameter: 14, result: 10, image_patch: 28, max_image: 4784}}
    "4.8":
      {family: claude-4.7, wrapper_scale: 1, keeps_thinking: true, listing_chars_per_token: 4,
       framing: &new {message: 3, call: 28, parameter: 14, result: 5, image_patch: 28, max_image: 4784}}
    "5":
      {family: claude-4.7, wrapper_scale: 1, keeps_thinking: true, listing_chars_per_token: 3,
       framing: *new}
  # The variable that replaces an alias's model. `extended` adds [1m] to it.
  pins:
    default: {variable: ANTHROPIC_DEFAULT_OPUS_MODEL, extended: true}
    opus: {variable: ANTHROPIC_DEFAULT_OPUS_MODEL}
    opus[1m]: {variable: ANTHROPIC_DEFAULT_OPUS_MODEL, extended: true}
    sonnet: {variable: ANTHROPIC_DEFAULT_SONNET_MODEL}
    sonnet[1m]: {variable: ANTHROPIC_DEFAULT_SONNET_MODEL, extended: true}
    opusplan: {variable: ANTHROPIC_DEFAULT_SONNET_MODEL}
    haiku: {variable: ANTHROPIC_DEFAULT_HAIKU_MODEL}
  aliases:
    default: claude-opus-5[1m]
    opus: claude-opus-5
    sonnet: claude-sonnet-5
    opusplan: claude-sonnet-5
    haiku: claude-haiku-4-5-20251001
    fable: claude-fable-5
    best: claude-opus-5
  # `plain` is a class's size, `1m` that of an id with [1m], and `gateway` that behind another address. A size is the
  # model's window and the auto-compact window. Without the second, the client waits for the API to refuse a request.
  windows:
    small: {plain: &200k [200000, 200000], 1m: &1m [1000000, 1000000]}
    small-buffered: {plain: *200k, 1m: *1m}
    first-large: {plain: *1m, 1m: *1m}
    large: {plain: *1m, 1m: *1m}
    newest: {plain: *200k, 1m: &1m-unbuffered [1000000, null]}
    unknown: {plain: *200k, 1m: *1m-unbuffered}
  # `overrun` is how far past its window one turn is assumed to carry a session before the client compacts it.
  # `set_by_model` is whether `modelSettings` can set the window.
  threshold:
    {output_reserve: 20000, buffer: 13000, min_window: 100000, without_1m: 200000, overrun: 50000,
     set_by_model: false}
  # The first request in an empty project, in each family's own tokens.
  overhead:
    claude-3: {system: 6368, tools: 14634, skills: 1175, agents: 376, tool_names: 119, environment: 170}
    claude-4.7: {system: 3176, tools: 14592, skills: 1640, agents: 477, tool_names: 190, environment: 129}
  # How settings change it, in claude-4.7 tokens.
  overhead_changes: {without_memory: -670, without_tool_search: 13900, without_bundled_skills: 0}

- since: 2.1.240
  source: Recordings of 2.1.240.
  models:
    sonnet-5: {window: 967k}
  windows:
    967k: {plain: &967k [1000000, 967000], 1m: *967k, gateway: *200k}
    small: {plain: &200k-unbuffered [200000, null], 1m: *1m-unbuffered}
    small-buffered: {1m: *1m-unbuffered}
    first-large: {gateway: *200k-unbuffered}
    large: {gateway: *200k, 1m: *1m-unbuffered}

- since: 2.1.296
  source: Recordings of 2.1.296.
  models:
    sonnet-5: {window: large}
  threshold: {set_by_model: true}
  aliases:
    default: claude-opus-5-5
    opus: claude-opus-5-5
    sonnet: claude-sonnet-5-5
    opusplan: claude-sonnet-5-5
    haiku: claude-haiku-5-5
    fable: claude-fable-5-1
    best: claude-fable-5-1
  windows:
    first-large: {gateway: null}
    large: {gateway: null, 1m: *1m}
  overhead:
    claude-3: {system: 6188, tools: 12281, skills: 1530, agents: 414, tool_names: 109, environment: 860}
    claude-4.7: {system: 1936, tools: 11170, skills: 2119, agents: 525, tool_names: 173, environment: 904}

- since: 2.1.327
  source: Recordings of 2.1.304 and 2.1.327.
  windows:
    unknown: {plain: *1m}
    newest: {plain: *1m}

- since: 2.1.335
  source: Recordings of 2.1.333 and 2.1.335.
  windows:
    first-large: &400k-of-1m {plain: &400k [1000000, 400000], 1m: *400k}
    large: *400k-of-1m
    newest: *400k-of-1m

- since: 2.1.341
  source: Recordings of 2.1.341 and 2.1.358.
  overhead:
    claude-3: {system: 6420, tools: 13212, skills: 1675, agents: 414, tool_names: 111, environment: 649}
    claude-4.7: {system: 2303, tools: 12586, skills: 2302, agents: 525, tool_names: 178, environment: 745}
  overhead_changes: {without_bundled_skills: 6700}

- since: 2.1.358
  source: Recordings of 2.1.351 and 2.1.358.
  aliases:
    default: claude-opus-5-6
    opus: claude-opus-5-6
    sonnet: claude-sonnet-5-6
    opusplan: claude-sonnet-5-6
    fable: claude-fable-5-2
    best: claude-opus-5-6
