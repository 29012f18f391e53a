about: The plugin's hook restores standing instructions after each compaction, and nothing else.
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin/.claude-plugin/plugin.json: {copy: plugin/.claude-plugin/plugin.json}
  plugin/hooks/hooks.json: {copy: plugin/hooks/hooks.json}
steps:
  - say: Never edit files under vendor/.
  - say: Rename the parcel helper.
  - say: Carry on.
  - compact:
  - say: From now on, write commit messages in the imperative.
  - say: Carry on.
  - compact:
