about: The hook, set up in settings, works in print mode.
versions: [2.1.240, 2.1.296, 2.1.358]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  app/.claude/settings.json: |
    {"hooks": {
      "PreCompact": [{"hooks": [{"type": "command", "command": "ctxplan hook"}]}],
      "SessionStart": [{"matcher": "compact", "hooks": [{"type": "command", "command": "ctxplan hook"}]}],
      "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "ctxplan hook"}]}]}}
steps:
  - say: The release notes are in British English.
  - say: Rename the parcel helper.
  - compact:
  - {say: A long turn., usage: 190000}
  - say: This prompt arrives at a full window.
  - say: That is all.
