about: With the option, no compaction asks for a summary, and the prompt that sets one off is kept.
interactive: true
versions: [2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin/.claude-plugin/plugin.json: {copy: plugin/.claude-plugin/plugin.json}
  plugin/hooks/hooks.json: {copy: plugin/hooks/hooks.json}
  plugin/hooks/register.js: {copy: plugin/hooks/register.js}
  plugin/ctxplan.cjs: {copy: plugin/ctxplan.cjs}
  .claude/settings.json: '{"pluginConfigs": {"ctxplan@inline": {"options": {"instant": true, "budget": 3000}}}}'
  app/CLAUDE.md: "Ask before you rename a table.\n"
  app/parcel.ts: {lines: 900, line: "export const parcelWeight{n} = weigh({n});"}
  app/van.ts: {lines: 900, line: "export const vanLoad{n} = load({n});"}
steps:
  - {say: The release notes are in British English., calls: [Read: app/parcel.ts]}
  - say: /compact
  - {say: The window fills during this turn., usage: 175000, calls: [Read: app/van.ts]}
  - {say: A long turn., usage: 175000}
  - say: This prompt arrives at a full window.
  - say: That is all.
