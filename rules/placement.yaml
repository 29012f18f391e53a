# What `trim` goes by. The sizes are judgements, tried on the start-up files of 20 public repositories.
#
# A cue is a word or a phrase of a heading, in lower case. It also stands for its plural in -s, and with a final `*` for
# any ending. One outside ASCII may stand anywhere in the heading. Where no cue fits, the paths, the code and the shape of
# a section decide, which need no language.

tokens:
  # Less than this is not worth a file.
  rule: 250
  skill: 400
  # From these sizes on, a section is looked up and not kept in mind: one of tables and code; any other that has some;
  # one of orientation; and one on everyday work.
  reference: 700
  long: 1100
  orientation: 1400
  everyday: 2500
  # A document for people is left to be read on demand from this size on, if the rest of the start has `other_start`.
  document: 1500
  other_start: 500

shares:
  # Of a section's text: the prohibitions, with which it stays; the shell commands, with which it is no rule; and the
  # tables and code that make it a reference.
  prohibitions: 0.25
  commands: 0.3
  reference: 0.5
  # With fewer commands than this, a long section is not about them, whatever its heading says.
  few_commands: 0.05
  # Of the paths that it names, those that must lie in its folders.
  mentions: 0.75
  # Of the repository's source files, those from which a language is one of its main ones.
  main_language: 0.1

# A procedure has this many numbered steps.
steps: 5
# A section is about source code if it names this many functions and types, and one in `every` so many tokens.
symbols: {least: 5, every: 130}
# What names a folder counts this much in a heading, in a section's first paragraph, and elsewhere. `needed` makes a case.
weights: {heading: 3, lead: 2, body: 1, needed: 3}
max_folders: 2

# These stay, however long.
safety: [safety, safe, never, forbidden, prohibit*, guardrail, invariant, constraint, critical rule, critical instruction,
  important rule, important instruction, hard rule, golden rule, absolute rule, core rule, ground rule, non negotiable,
  do not, don ts, must not, security, secret, danger*, destructive, seguridad, segurança, sicherheit, sécurité,
  禁止, 厳守, 絶対, 安全, セキュリティ, 严禁, 红线, 금지, 보안, запрет, безопасн]
# These apply when no file is being read.
git: [git, commit*, branch*, push*, merge, merging, pr, pull request, worktree, コミット, ブランチ, 提交, 分支, 커밋, 브랜치]
commands: [command, quick start, quickstart, quick reference, getting started, setup, set up, build, building, run, running,
  script, tooling, tool, lint*, format*, verif*, validation, before, comando, commande, befehle, コマンド, 命令, 명령, команд]
conduct: [principle, philosophy, process, workflow, policy, policies, communicat*, behavio*, language, terminology, tone,
  gotcha, pitfall, important, critical, mandatory, required, always, preference, rule, instruction, agent, skill, contributing,
  definition of done, 原則, 方針, ルール, 原则, 规则, 원칙, 규칙]
orientation: [overview, about, purpose, goal, mission, introduction, what is, what this, context, status, structure, layout,
  architecture, stack, key file, entry point, directory, directories, map, knowledge base, documentation, arquitectura,
  arquitetura, estructura, estrutura, architektur, 概要, 構成, 構造, アーキテクチャ, 概述, 结构, 架构, 개요, 구조, обзор, структур, архитектур]

# These name a task, or something to look up.
tasks: [releas*, publish*, deploy*, triag*, issue, review*, board, troubleshoot*, debug*, profiling, benchmark*, runbook,
  playbook, recipe, procedure, walkthrough, tutorial, how to, step by step, adding, add a, add new, creating, create a,
  upgrading, migrating, onboarding, hotfix, incident, backport*, docker, environment variable, env var, faq, common task,
  despliegue, implantação, déploiement, リリース, デプロイ, 手順, レビュー, トラブル, デバッグ, 環境変数, 发布, 部署, 步骤, 调试,
  故障, 环境变量, 배포, 릴리스, 절차, 디버깅, релиз, отладк]

# Each language with the cues that name it, the tags of its code blocks, and its extensions.
languages:
  - {cues: [typescript], tags: [ts, typescript, tsx], extensions: [ts, tsx, mts]}
  - {cues: [javascript], tags: [js, javascript, jsx], extensions: [js, jsx, mjs]}
  - {cues: [react, jsx, tsx], tags: [], extensions: [tsx, jsx]}
  - {cues: [vue], tags: [vue], extensions: [vue]}
  - {cues: [svelte], tags: [svelte], extensions: [svelte]}
  - {cues: [css, scss, tailwind, styling], tags: [css, scss], extensions: [css, scss, tsx, jsx, vue, svelte]}
  - {cues: [python], tags: [py, python], extensions: [py]}
  - {cues: [rust], tags: [rs, rust], extensions: [rs]}
  - {cues: [golang, go code, go style, go convention], tags: [go], extensions: [go]}
  - {cues: [java], tags: [java], extensions: [java]}
  - {cues: [kotlin], tags: [kotlin, kt], extensions: [kt, kts]}
  - {cues: [swift, swiftui], tags: [swift], extensions: [swift]}
  - {cues: [csharp, dotnet], tags: [cs, csharp, "c#"], extensions: [cs]}
  - {cues: [cpp], tags: [c, cpp, "c++"], extensions: [c, cc, cpp, h, hpp]}
  - {cues: [ruby, rails], tags: [rb, ruby], extensions: [rb]}
  - {cues: [php, laravel], tags: [php], extensions: [php]}
  - {cues: [elixir], tags: [elixir], extensions: [ex, exs]}
  - {cues: [dart, flutter], tags: [dart], extensions: [dart]}
  - {cues: [scala], tags: [scala], extensions: [scala]}
  - {cues: [zig], tags: [zig], extensions: [zig]}
  - {cues: [terraform], tags: [hcl, terraform], extensions: [tf]}
  - {cues: [protobuf], tags: [proto, protobuf], extensions: [proto]}
shell_tags: [bash, sh, shell, zsh, console, powershell, pwsh, cmd, fish]

# These are about all source code.
code: [code style, coding, code convention, code quality, code standard, code pattern, style guide, naming, error handling,
  type safety, logging, comment, import, immutab*, コーディング, 命名, 编码规范, 代码规范, 代码风格, 코딩]

# The files that a heading's subject lives in. Only the patterns that match a file are used.
topics:
  - cues: [test, testing, mock*, fixture, テスト, 测试, 테스트, тест]
    paths: ["**/*.test.*", "**/*.spec.*", "**/*_test.*", "**/test_*.py", "**/tests/**", "**/test/**", "**/__tests__/**", "**/e2e/**"]
  - cues: [migration, alembic, マイグレーション, 迁移]
    paths: ["**/migrations/**", "**/migration/**", "**/migrate/**", "**/alembic/**"]
  - cues: [translation, i18n, locali*, internationali*, 翻訳, 国际化]
    paths: ["**/locales/**", "**/locale/**", "**/i18n/**", "**/translations/**"]
  - cues: [changelog, change log]
    paths: ["**/CHANGELOG*", "**/changelog/**", ".changeset/**"]
  - cues: [ci, github action]
    paths: [".github/workflows/**", ".gitlab-ci.yml"]
  - cues: [dependency, dependencies]
    paths: ["**/package.json", "**/Cargo.toml", "**/pyproject.toml", "**/go.mod", "**/Gemfile", "**/composer.json"]

# A sentence forbids if it has one of `absolute` at the start of a clause or in capitals, or one of `anywhere`. One that starts with a
# `mild` word does so only if it names something `risky`, which can happen with no file read.
prohibitions:
  absolute: [never]
  anywhere: [must not, mustn t, must never, should never, please never, you never, and never, but never, so never, do not ever,
    is forbidden, are forbidden, is prohibited, under no circumstances, nunca, jamais, niemals, никогда, запрещ,
    禁止, してはいけ, してはならな, しないこと, しないで, 絶対に, 严禁, 绝不, 不得, 不要, 切勿, 금지, 절대]
  mild: [do not, don t, avoid, please do not, please don t]
  # At the start of a heading, or of a line that ends in a colon, these open a list of prohibitions.
  labels: [forbidden, prohibited, not allowed, do not, don t]
  risky: [push*, commit*, merge, force, rebase, delete, drop, rm, production, prod, deploy*, publish*, secret, credential, password,
    api key, sudo]

# A comment with one of these opens, or closes, a block that a tool writes and would write again.
generated: {opening: [begin, start], closing: [end], file: [auto generated, autogenerated, do not edit, generated by]}
# A folder of this name holds documents, which are not about the folder.
document_dirs: [doc, docs, documentation, wiki, guides, notes, specs, adr, ai, context, rules, prompts, memory bank, memory-bank]
