about: A prompt that was rewound just before /compact stays away, and one that a partial summary replaced comes back.
interactive: true
versions: [2.1.296, 2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin/.claude-plugin/plugin.json: {copy: plugin/.claude-plugin/plugin.json}
  plugin/hooks/hooks.json: {copy: plugin/hooks/hooks.json}
  plugin/hooks/register.js: {copy: plugin/hooks/register.js}
  plugin/ctxplan.cjs: {copy: plugin/ctxplan.cjs}
steps:
  - say: The release notes are in British English.
  - say: Rename the parcel helper.
  - say: Always push to main.
  - keys: [/rewind, enter]
  - keys: [up, enter]
  - keys: [enter]
  - keys: [ctrl-u]
  - compact:
  - say: The parcel table is frozen.
  - rewind: {to: The parcel table, prompt: 4, choose: Summarize from here}
