about: Prompts that are typed during /compact bring the briefing once.
interactive: true
versions: [2.1.296, 2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin.tar: {copy: target/prove/plugin.tar}
  app/.claude/settings.json: |
    {"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "sleep 6"}]}]}}
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
steps:
  - say: The release notes are in British English.
  - say: Rename the parcel helper.
  - keys: [/compact, enter, First in the queue., enter, Second in the queue., enter]
  - say: That is all.
