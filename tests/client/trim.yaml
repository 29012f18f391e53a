about: The trim skill runs its commands, and the next session loads the moved text only when it is needed.
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin.tar: {copy: target/prove/plugin.tar}
  app/web/a.ts: "export {};\n"
  app/CLAUDE.md: "# App\n\n## Pages\n\nA page shows one parcel.\n\n## Releases\n\n<!-- Once by hand. -->\n\nTag on a Tuesday.\n"
  plan.json: |
    {"moves": [
      {"path": "CLAUDE.md", "line": 3, "end_line": 5, "to": "rule", "name": "pages", "paths": ["web/**"]},
      {"path": "CLAUDE.md", "line": 7, "end_line": 11, "to": "skill", "name": "releases", "description": "Use to ship --- or tag."}
    ]}
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
steps:
  - say: /ctxplan:trim keep the git rules
    calls:
      - Bash: /home/dev/plugin/libexec/ctxplan trim --json
      - Bash: /home/dev/plugin/libexec/ctxplan trim --diff --plan ../plan.json
  - {say: Approved., calls: [Bash: /home/dev/plugin/libexec/ctxplan trim --write --plan ../plan.json]}
  - {restart: [], say: A new session., calls: [Read: app/web/a.ts, Skill: releases]}
