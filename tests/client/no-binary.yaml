about: The plugin without the binary leaves a compaction as it would have been.
args: [--plugin-dir, /home/dev/plugin]
files:
  plugin.tar: {copy: target/prove/plugin.tar}
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
steps:
  - say: Never edit files under vendor/.
  - say: Carry on.
  - compact:
