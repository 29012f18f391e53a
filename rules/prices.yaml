# What the API charges.

# List prices in USD per million tokens, by a model's name in models.yaml. `dated` is the month of the page on
# platform.claude.com/docs. A request of more than `long.over` tokens costs `long.times` as much.
# Each from opus-4-5, sonnet-4-5 and 3-5-haiku on is also what the `cost-state` record of 2.1.358 charges.
models:
  3-5-haiku: {input: 0.8, write_5m: 1, write_1h: 1.6, read: 0.08, output: 4, dated: 2026-08}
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
  3-7-sonnet: *sonnet-4
  sonnet-4-5: *sonnet-4
  sonnet-4-6: *sonnet-4
  sonnet-5: {input: 2, write_5m: 2.5, write_1h: 4, read: 0.2, output: 10, dated: 2026-08}
  sonnet-5-5: {input: 2, write_5m: 2.5, write_1h: 4, read: 0.1, output: 10, dated: 2026-10}
  sonnet-5-6: {input: 2, write_5m: 2.5, write_1h: 4, read: 0.1, output: 10, dated: 2026-12}
  haiku-4-5: {input: 1, write_5m: 1.25, write_1h: 2, read: 0.1, output: 5, dated: 2026-08}
  haiku-5-5:
    {input: 0.1, write_5m: 0.125, write_1h: 0.2, read: 0.01, output: 0.5, dated: 2026-10,
     long: {over: 100000, times: 5}}
  fable-5: &fable-5 {input: 10, write_5m: 12.5, write_1h: 20, read: 1, output: 50, dated: 2026-09}
  fable-5-1: {input: 10, write_5m: 12.5, write_1h: 20, read: 0.25, output: 50, dated: 2026-09}
  fable-5-2: {input: 8, write_5m: 10, write_1h: 16, read: 0.2, output: 40, dated: 2026-11}
  mythos-5: *fable-5
# How many times as much a request with `speed: fast` costs. From 2.1.358, which charges no more for any other model.
fast: {opus-4-6: 6, opus-4-7: 6, opus-4-8: 2, opus-5: 2, opus-5-5: 2, opus-5-6: 2, fable-5-2: 2}
regional:
  # For one of `dearer_geos` in transcript.yaml, and at a regional endpoint of Bedrock.
  times: 1.1
  # How the ids at those start, and the models that cost no more there. From the documentation: 2.1.358 adds nothing.
  endpoints: [us, eu, apac, jp, au]
  same_at_endpoints: [3-5-haiku, 3-7-sonnet, opus-4, opus-4-1, sonnet-4]
# USD for one web search, whatever the speed or the region.
search: 0.01
# The model whose prices for the cache stand to its input as most models' do.
usual_cache_as: opus-5
