about: The trim skill runs its commands, and the next session loads the moved text only when it is needed.
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: {copy: target/debug/ctxplan}
  plugin/.claude-plugin/plugin.json: {copy: plugin/.claude-plugin/plugin.json}
  plugin/skills/trim/SKILL.md: {copy: plugin/skills/trim/SKILL.md}
  plugin/ctxplan.cjs: {copy: plugin/ctxplan.cjs}
  app/web/a.ts: "export {};\n"
  app/CLAUDE.md: "# App\n\n## Pages\n\nA page shows one parcel.\n\n## Releases\n\n<!-- Once by hand. -->\n\nTag on a Tuesday.\n"
  plan.json: |
    {"moves": [
      {"path": "CLAUDE.md", "line": 3, "end_line": 5, "to": "rule", "name": "pages", "paths": ["web/**"]},
      {"path": "CLAUDE.md", "line": 7, "end_line": 11, "to": "skill", "name": "releases", "description": "Use to ship --- or tag."}
    ]}
steps:
  - say: /ctxplan:trim keep the git rules
    calls:
      - Bash: node "/home/dev/plugin/ctxplan.cjs" trim --json
      - Bash: node "/home/dev/plugin/ctxplan.cjs" trim --diff --plan ../plan.json
  - {say: Approved., calls: [Bash: node "/home/dev/plugin/ctxplan.cjs" trim --write --plan ../plan.json]}
  - {restart: [], say: A new session., calls: [Read: app/web/a.ts, Skill: releases]}
