# Figures that ctxplan guesses, kept apart from the facts in the other tables. Each says what it rests on.

# A summary's usual size, in its model's own tokens: by a model's name, or else by its generation in models.yaml.
# From 116 published compactions of clients up to 2.1.237, of which only two are of a model from opus-4-7 on.
summary:
  by_model: {opus-4-5: 2600, opus-4-6: 4150}
  by_generation: {"4": 4000, "4.6": 4000, "4.7": 5800, "4.8": 5800, "5": 7000}
  # The user's own summaries count where they replaced at least this much. A smaller window gets a smaller one.
  min_sample_window: 60000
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
# The skills, the plan and the background work are followed back through at most this many compactions in a row that had
# no summary. Each takes a replay of its window.
plugin_windows: 10

# A first request with more than this that the transcript doesn't show holds earlier conversation. A judgement.
max_base: 80000

# What a session starts with, where its transcript doesn't show that and no other session does. `usual` is the median
# first request of 101 published sessions from the terminal, and `by_entrypoint` has that of other programs. `low` and
# `high` bound nearly all of them, and `margin` is how far a session may differ from another of its project.
start: {usual: 33600, by_entrypoint: {claude-desktop: 52900}, low: 18000, high: 60000, margin: 0.15}

# The share of files that are read again within five prompts of a compaction, by how they came back, over 116 published
# compactions. Those that were lost cost `max_lost` on average. `unread` is a rough size for one that was only edited.
rebound: {path: 0.49, whole: 0.24, lost: 0.16, max_lost: 3100, unread: 2000}

# A turn of this many requests is a long one, whose room is counted in requests. A pause of over `max_pause_minutes`
# between two was a wait for the user. Judgements.
long_turn: {requests: 20, max_pause_minutes: 10}

# A schema that a tool search loads, and a document, until a request measures them. Rough sizes.
unlogged_schema: 900
unlogged_document: 2500

# How the ledger holds estimates against measured usage. Judgements, checked on the published sessions.
ledger:
  # An estimate may be off by this share of its size, and by a few tokens of framing for each item.
  error_share: 0.1
  # The same where long texts are only sampled, as in `audit`.
  sampled_error_share: 0.25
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

# What `audit` takes for worth a word. Judgements, tried on two published histories of 66 sessions.
audit:
  # The auto-compaction thresholds that are replayed: each is that of a round window.
  thresholds: [67000, 97000, 117000, 142000, 167000, 217000, 267000, 367000, 467000, 667000, 967000]
  # A threshold is advised if it saves this share of the bill. Of those within `near_equal` of the bill from the cheapest,
  # the highest is taken, since each compaction forgets something.
  clear_gain: 0.1
  near_equal: 0.05
  # A change to how the work is done, such as another model or a denied agent, must save this share.
  large_gain: 0.05
  # Neither is advised for fewer dollars than this.
  min_large_change: 1
  # Up to this size, all that a session's first request holds unexplained is taken to return after a compaction.
  max_start: 200000
  # Other advice must save this share.
  min_gain: 0.003
  # A window of this size is worth compacting before a break.
  break_over: 100000
  # Less than this is no cache miss, but the end of a request that was never cached.
  min_miss: 2000
  # What a hook could print in a run, if it were quiet, and the runs that show a habit.
  quiet_run: 500
  min_runs: 3
