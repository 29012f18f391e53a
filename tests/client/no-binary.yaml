about: The plugin without the binary leaves a compaction as it would have been.
args: [--plugin-dir, /home/dev/plugin]
files:
  plugin/.claude-plugin/plugin.json: {copy: plugin/.claude-plugin/plugin.json}
  plugin/hooks/hooks.json: {copy: plugin/hooks/hooks.json}
  plugin/hooks/register.js: {copy: plugin/hooks/register.js}
  plugin/ctxplan.cjs: {copy: plugin/ctxplan.cjs}
steps:
  - say: Never edit files under vendor/.
  - say: Carry on.
  - compact:
