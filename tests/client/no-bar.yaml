about: With the option `bar` off there is no bar, and /ctx still works.
interactive: true
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin.tar: {copy: target/prove/plugin.tar}
  .claude/settings.json: '{"pluginConfigs": {"ctxplan@inline": {"options": {"bar": false}}}}'
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
steps:
  - say: Hello.
  - say: /ctx
