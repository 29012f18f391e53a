about: What Claude is sent is the preview, which a PreCompact hook here puts into the request for the summary.
versions: [2.1.286, 2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin.tar: {copy: target/prove/plugin.tar}
  .claude/settings.json: '{"pluginConfigs": {"ctxplan@inline": {"options": {"budget": 2000}}}}'
  app/.claude/settings.json: |
    {"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "ctxplan compact -b --text -f parcel"}]}]}}
  app/parcel.ts: {lines: 900, line: "export const parcelWeight{n} = weigh({n});"}
  app/van.ts: {lines: 900, line: "export const vanLoad{n} = load({n});"}
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
steps:
  - {say: The release notes are in British English., calls: [Read: app/parcel.ts, Read: app/van.ts]}
  - say: Rename the parcel helper.
  - say: /compact parcel
  - say: Carry on.
