# Figures that ctxplan guesses, kept apart from the facts in the other tables. Each says what it rests on.

# A summary's usual size, in its model's own tokens: by a model's name, or else by its generation in models.yaml.
# Fitted to published compactions of clients up to 2.1.219.
summary:
  by_model: {opus-4-5: 2600, opus-4-6: 4450}
  by_generation: {"4": 4000, "4.6": 3250, "4.7": 5800, "4.8": 5800, "5": 5800}
  # A summary is at most this share of what it replaces, and no shorter than `min_tokens`.
  max_share: 0.25
  min_tokens: 500
  # The likely range, as multiples of the usual size.
  low: 0.55
  high: 1.6

# How far the rest of a forecast may be off: with the files at hand, as in the recordings, and from a transcript's
# copies alone, as in the published sessions.
margin: {from_disk: 0.03, from_transcript: 0.1}

# A file counts as surely small at a past compaction if it would be small at this many times its estimated size.
# A judgement, well above the estimator's error.
surely_small_factor: 2

# What a client before 2.1.143 restored is worked out from at most this many earlier windows. These clients log no
# exit, and the further back a skill ran, the likelier it is that a restart has made the client forget it. A judgement.
unlogged_windows: 3

# A first request with more than this that the transcript doesn't show holds earlier conversation. A judgement.
max_base: 80000

# A schema that a tool search loads, and a document, until a request measures them. Rough sizes.
unlogged_schema: 900
unlogged_document: 2500

# How the ledger holds estimates against measured usage. Judgements, checked on the published sessions.
ledger:
  # An estimate may be off by this share of its size, and by a few tokens of framing for each item.
  error_share: 0.1
  error_per_item: 30
  # Logged thinking is at least this share of what the model thought.
  min_logged_thinking: 0.4
  # A response's `output_tokens` is believed where it is within this factor of its blocks' estimate.
  output_factor: 2
  # A fall in the window is put down to cleared thinking where the two differ by less than this share.
  cleared_thinking_share: 0.333
  # Growth tells the tokenizer families apart if it is this large, this often, and off by this factor.
  min_evidence_tokens: 300
  min_evidence_requests: 3
  other_tokenizer_factor: 1.2
