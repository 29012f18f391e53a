about: A rule with no cue word comes back after two compactions by hand and two automatic ones.
interactive: true
versions: [2.1.296, 2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin.tar: {copy: target/prove/plugin.tar}
  app/a.ts: "export {};\n"
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
steps:
  - say: The release notes are in British English.
  - say: Rename the parcel helper.
  - compact:
  - say: Carry on.
  - compact:
  - {say: The window fills during this turn., usage: 175000, calls: [Read: app/a.ts]}
  - {say: A long turn., usage: 175000}
  - say: This prompt arrives at a full window.
  - say: That is all.
