about: The hook, set up in settings, restores a standing instruction after an automatic compaction.
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  app/.claude/settings.json: |
    {"hooks": {"SessionStart": [{"matcher": "compact", "hooks": [{"type": "command", "command": "ctxplan hook"}]}]}}
steps:
  - say: Rename the parcel helper.
  - say: Never edit files under vendor/.
  - {say: Carry on., usage: 190000}
  - say: Carry on.
