about: A prompt that was rewound just before /compact stays away, and one that a partial summary replaced comes back.
interactive: true
versions: [2.1.296, 2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin.tar: {copy: target/prove/plugin.tar}
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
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
