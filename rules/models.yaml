# Models and their windows. A row holds from its version on, and names only what changed.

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
    mythos-5: {generation: "5", window: first-large}
  unknown_model: {generation: "5", window: unknown}
  # The window of an unknown id that starts like this.
  unknown_windows: {}
  # What turns the claude-4.7 tokens of English into a family's.
  wrapper_scales: {claude-3: 0.75, claude-4.7: 1}
  # `framing` is what the API charges around text, and for an image, which is first scaled to `image_side` pixels.
  generations:
    "4":
      {family: claude-3, keeps_thinking: false, listing_chars_per_token: 4,
       framing: &old {message: 3, call: 34, parameter: 14, result: 12, image_side: 2000, image_patch: 28, max_image: 1568}}
    "4.6":
      {family: claude-3, keeps_thinking: true, listing_chars_per_token: 4,
       framing: *old}
    "4.7":
      {family: claude-4.7, keeps_thinking: true, listing_chars_per_token: 4,
       framing: {message: 3, call: 42, parameter: 14, result: 10, image_side: 2000, image_patch: 28, max_image: 4784}}
    "4.8":
      {family: claude-4.7, keeps_thinking: true, listing_chars_per_token: 4,
       framing: &new {message: 3, call: 28, parameter: 14, result: 5, image_side: 2000, image_patch: 28, max_image: 4784}}
    "5":
      {family: claude-4.7, keeps_thinking: true, listing_chars_per_token: 3,
       framing: *new}
  # The variables that replace an alias's model. The first that is set counts. With `1m: asked` it gains [1m], and with
  # `1m: direct` it does so unless a provider is in use.
  pins:
    default: [{variable: ANTHROPIC_DEFAULT_MODEL}, {variable: ANTHROPIC_DEFAULT_OPUS_MODEL, 1m: direct}]
    opus: [{variable: ANTHROPIC_DEFAULT_OPUS_MODEL}]
    opus[1m]: [{variable: ANTHROPIC_DEFAULT_OPUS_MODEL, 1m: asked}]
    sonnet: [{variable: ANTHROPIC_DEFAULT_SONNET_MODEL}]
    sonnet[1m]: [{variable: ANTHROPIC_DEFAULT_SONNET_MODEL, 1m: asked}]
    opusplan: [{variable: ANTHROPIC_DEFAULT_SONNET_MODEL}]
    haiku: [{variable: ANTHROPIC_DEFAULT_HAIKU_MODEL}]
    fable: [{variable: ANTHROPIC_DEFAULT_FABLE_MODEL}]
  # The variable that turns on each cloud provider, and the alias that is the default there, if it is another.
  providers:
    - {variable: CLAUDE_CODE_USE_BEDROCK}
    - {variable: CLAUDE_CODE_USE_VERTEX}
    - {variable: CLAUDE_CODE_USE_FOUNDRY, default: sonnet}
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
  # `heavy_start` raises the default auto-compact window to `times` the session's first request, and `plus`.
  threshold:
    {output_reserve: 20000, buffer: 13000, min_window: 100000, without_1m: 200000, overrun: 50000,
     set_by_model: false, heavy_start: null}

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

- since: 2.1.327
  source: Recordings of 2.1.304, 2.1.327 and 2.1.358.
  windows:
    unknown: {plain: *1m}
    newest: {plain: *1m}
    bare-arn: {plain: *1m-unbuffered, 1m: *1m-unbuffered}
  unknown_windows: {"arn:": bare-arn}

- since: 2.1.335
  source: Recordings of 2.1.333, 2.1.335 and 2.1.358.
  windows:
    first-large: &400k-of-1m {plain: &400k [1000000, 400000], 1m: *400k}
    large: *400k-of-1m
    newest: *400k-of-1m
  threshold: {heavy_start: {times: 2, plus: 32000}}

- since: 2.1.358
  source: Recordings of 2.1.351 and 2.1.358.
  aliases:
    default: claude-opus-5-6
    opus: claude-opus-5-6
    sonnet: claude-sonnet-5-6
    opusplan: claude-sonnet-5-6
    fable: claude-fable-5-2
    best: claude-opus-5-6
