about: With the option, no compaction asks for a summary, and the prompt that sets one off is kept.
interactive: true
versions: [2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin.tar: {copy: target/prove/plugin.tar}
  .claude/settings.json: '{"pluginConfigs": {"ctxplan@inline": {"options": {"instant": true, "budget": 3000}}}}'
  app/CLAUDE.md: "Ask before you rename a table.\n"
  app/parcel.ts: {lines: 900, line: "export const parcelWeight{n} = weigh({n});"}
  app/van.ts: {lines: 900, line: "export const vanLoad{n} = load({n});"}
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
steps:
  - {say: The release notes are in British English., calls: [Read: app/parcel.ts]}
  - say: /compact
  - {say: The window fills during this turn., usage: 175000, calls: [Read: app/van.ts]}
  - {say: A long turn., usage: 175000}
  - say: This prompt arrives at a full window.
  - say: That is all.
