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
  prohibitions: 0.45
  commands: 0.3
  reference: 0.5
  # With fewer commands than this, a long section is not about them, whatever its heading says.
  few_commands: 0.05
  # Of the paths that it names, those that must lie in its folders.
  mentions: 0.75
  # Of the repository's source files, those from which a language is one of its main ones.
  main_language: 0.1
  # Of the source files, those for which a suggested rule may load.
  sources: 0.67
  # Of a sure procedure, its steps and their code.
  steps: 0.6

# A procedure has this many numbered steps.
steps: 5
# A section is about source code if it names this many functions and types, and one in `every` so many tokens.
symbols: {least: 5, every: 130}
# What names a folder counts this much in a heading, in a section's first paragraph, and elsewhere. `needed` makes a case.
weights: {heading: 3, lead: 2, body: 1, needed: 3}
# A rule is for this many folders at most, and for this many other paths that its section names.
max_folders: 2
max_other_paths: 4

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

# A procedure is sure only under one of `tasks` or of these, which are seldom needed even as a "process" or a "workflow".
rare_tasks: [releas*, publish*, deploy*, triag*, runbook, upgrading, onboarding, hotfix, incident, backport*, rotat*, restor*,
  recover*, provision*, regenerat*, rollback, rolling back, backup, despliegue, implantação, déploiement, リリース, デプロイ, 发布,
  部署, 배포, 릴리스, релиз]
# Under one of these, text is for a moment that may come in any session, so no move is sure.
occasions: [when, whenever, before, after, every, each, daily, session, checklist, task, feature, change, fix*, done, finish*,
  complet*, loop, cycle, tdd, general, rule, policy, policies, guideline, convention, requirement, cuando, antes, después, avant,
  après, vor, nach, wenn, 前に, 後に, 毎回, 之前, 之后, 每次]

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
# Source code that no heading or example is traced to.
other_extensions: [astro, cjs, clj, cljs, cr, cu, cxx, d, elm, erl, f90, fs, gd, gleam, groovy, hs, jl, lisp, lua, m, ml, mm, nim,
  nix, pas, pl, r, rkt, scm, sol, sv, v, vb, vhd]
shell_tags: [bash, sh, shell, zsh, console, powershell, pwsh, cmd, fish]
# A block with one of these tags is a drawing, and no code.
prose_tags: [text, txt, plaintext, mermaid]
# These HTML tags only lay text out. Any other pair of tags may say when its text applies.
layout_tags: [a, b, br, code, dd, details, div, dl, dt, em, example, h1, h2, h3, h4, i, kbd, li, ol, p, picture, pre, span, strong,
  sub, summary, sup, table, tbody, td, th, thead, tr, ul]

# These are about all source code.
code: [code style, coding, code convention, code quality, code standard, code pattern, style guide, naming, error handling,
  type safety, logging, comment, import, immutab*, コーディング, 命名, 编码规范, 代码规范, 代码风格, 코딩]

tests: &tests ["**/*.test.*", "**/*.spec.*", "**/*_test.*", "**/test_*.py", "**/tests/**", "**/test/**", "**/__tests__/**",
  "**/e2e/**"]
# The files that a heading's subject lives in. Only the patterns that match a file are used.
topics:
  - cues: [test, testing, mock*, fixture, テスト, 测试, 테스트, тест]
    paths: *tests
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

# A line with any of these may be an order, so the move of its section is not sure. They take much for an order that is
# none, since that only leaves the move to a person.
orders:
  # These count in code too. A section with many of the first kind is not even suggested.
  forbidding: [never, do not, don t, dont, must not, mustn t, may not, forbidden, prohibited, not allowed, under no circumstances,
    nunca, jamás, prohibid*, proibid*, jamais, interdit*, niemals, verboten, vietato, nooit, verboden, nigdy, asla, aldrig,
    никогда, нельзя, запрещ, ніколи, заборон, 禁止, いけません, してはいけ, してはならな, しないこと, しないで, 严禁, 绝不, 不得, 不要,
    切勿, 금지, 하지 마]
  binding: [always, must, shall, mandatory, important, critical, warning, caution, danger*, avoid*, beware, careful*, siempre,
    sempre, toujours, immer, altijd, zawsze, alltid, selalu, luôn, всегда, обязательн, завжди, 必ず, 絶対, 厳守, 厳禁, 必須, 必须, 务必,
    始终, 總是, 总是, 반드시, 항상, 절대]
  marks: "❌⛔🚫🛑⚠❗‼✗✘🚨"
  # These count outside code. `t` is the end of "can't" and the like.
  mild: [not, "no", t, cannot, nothing, none, nobody, nor, neither, only, should, ought, require*, need, have to, has to, is to,
    are to, you, your, every, whenever, unless, without, instead, rather, allowed, disallowed, permitted, permission, approval,
    banned, discouraged, preferred, recommended, expected, off limits, hands off, please, at all times, at most, at least,
    all, any, each, new, before, after, rule, vor, antes, avant, prima, перед, 前,
    debe, deben, hay que, solo, sin, deve, devem, não, apenas, sem, ne, pas, doit, doivent, faut, uniquement, sans, défense,
    nicht, nie, kein*, muss, müssen, soll*, darf*, dürfen, nur, ohne, bitte, non, mai, bisogna, niet, geen, moet*, musi*, należy,
    wolno, yasak*, zorunlu, değil, mayın, meyin, malı, meli, inte, måste, jangan, tidak, harus, wajib, dilarang, không, phải, đừng,
    cấm, ห้าม, ต้อง, " не ", должн, нужно, следует, только, треба, ない, ません, ください, こと, べき, 必要, のみ, 不, 勿, 别, 別, 应, 應,
    需, 请, 請, 只, 要, 않, 안 됩, 안 된, 야 합, 야 한, 세요, 십시오, 할 것, " لا ", يجب, ممنوع, " אין ", אסור, " मत ", नहीं]
  # At the start of a heading, these open a list of prohibitions.
  labels: [forbidden, prohibited, not allowed, do not, don t]
  # A clause that opens with one of these verbs, after any `fillers`, is an order. The `actions` are none in a numbered step.
  habits: [adhere, aim, ask, assume, be, comply, consider, default, do, document, ensure, favor, favour, follow, handle, ignore,
    keep, leave, let, limit, maintain, match, mind, minimize, obey, omit, prefer, preserve, prioritize, refrain, refuse, reject,
    remember, reply, respect, respond, reuse, skip, stay, stick, stop, think, treat, try, use, usa, usar, utiliza, utilice,
    evita, evitar, evite, mantén, mantener, utilise, utiliser, utilisez, évite, éviter, évitez, verwende, verwenden, nutze,
    benutze, vermeide, halte, gebruik, vermijd, używaj, unikaj, используй, используйте, избегай, избегайте]
  actions: [add, apply, approve, attach, build, bump, call, change, check, choose, clean, click, clone, close, commit, compile,
    configure, confirm, copy, create, cut, declare, define, delete, deploy, download, edit, enable, execute, export, extend,
    fetch, fill, find, fix, format, generate, get, give, go, implement, import, include, inspect, install, launch, list, load,
    log, look, make, mark, merge, modify, move, name, notify, open, pass, paste, pick, place, post, prefix, prepare, publish, pull,
    push, put, raise, read, rebase, record, refer, regenerate, register, remove, rename, replace, report, restart, return, review,
    run, save, search, see, select, send, set, sign, split, start, store, submit, switch, sync, tag, take, tell, test, throw,
    trigger, update, upload, validate, verify, wait, watch, wire, wrap, write, ejecuta, ejecutar, crea, crear, añade, exécute,
    exécuter, exécutez, lance, lancez, ajoute, ajoutez, führe, erstelle, запусти, запустите, добавь, добавьте]
  fillers: [also, and, as, at, both, but, by, finally, first, for, from, if, in, inside, into, just, next, of, "on", once, or,
    simply, since, so, step, then, to, under, via, when, where, while, with, x]
  # Any other word before one of these is taken for an action too, as in "Rotate the key".
  objects: [the, a, an, it, them, its, this, these, up, out]
  # An order in a file's opening binds the sections below it if it has one of these.
  pointing: [below, following, section, this file, this document, this guide, these, everything]

# The files and folders that other coding agents read, or that tell them what to read.
other_agents: [AGENTS.md, AGENT.md, GEMINI.md, QWEN.md, WARP.md, .github/copilot-instructions.md, .cursorrules, .windsurfrules,
  .clinerules, .rules, .junie/guidelines.md, .aider.conf.yml, .codex/config.toml, .gemini/settings.json, opencode.json,
  .cursor/rules, .windsurf/rules, .roo/rules, .github/instructions, .kiro/steering]

# A comment with one of these opens, or closes, a block that a tool writes and would write again.
generated: {opening: [begin, start], closing: [end], file: [auto generated, autogenerated, do not edit, generated by]}
# A folder of this name holds documents, which are not about the folder.
document_dirs: [doc, docs, documentation, wiki, guides, notes, specs, adr, ai, context, rules, prompts, memory bank, memory-bank]
