about: What Claude is sent is the preview, which a PreCompact hook here puts into the request for the summary.
versions: [2.1.286, 2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin/.claude-plugin/plugin.json: {copy: plugin/.claude-plugin/plugin.json}
  plugin/hooks/hooks.json: {copy: plugin/hooks/hooks.json}
  plugin/hooks/register.js: {copy: plugin/hooks/register.js}
  plugin/ctxplan.cjs: {copy: plugin/ctxplan.cjs}
  .claude/settings.json: '{"pluginConfigs": {"ctxplan@inline": {"options": {"budget": 2000}}}}'
  app/.claude/settings.json: |
    {"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "ctxplan compact -b --text -f parcel"}]}]}}
  app/parcel.ts: {lines: 900, line: "export const parcelWeight{n} = weigh({n});"}
  app/van.ts: {lines: 900, line: "export const vanLoad{n} = load({n});"}
steps:
  - {say: The release notes are in British English., calls: [Read: app/parcel.ts, Read: app/van.ts]}
  - say: Rename the parcel helper.
  - say: /compact parcel
  - say: Carry on.
