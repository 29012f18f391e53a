# The thresholds and the words that the lints go by. What the client loads is in loading.yaml.

heavy_import_tokens: 5000
startup_tokens: 10000
# The least text that makes a duplicate worth a note.
duplicate_chars: 80
# An AGENTS.md of at most this many lines of prose that names CLAUDE.md only points other tools to it.
pointer_lines: 5

# This many rules in one folder that match no file are a pack, and get one finding.
pack_rules: 5

stale:
  # How far back `stale-path` looks. A path was there when someone wrote it down, so past the first figure the search goes
  # on only through commits that have instructions.
  depth: {min_commits: 1000, max_commits: 20000, while_any_of: [CLAUDE.md, AGENTS.md, .claude, .cursor, .cursorrules]}
  # A text says itself that a path is not there with one of these, within so many words of it and in the same sentence.
  near_words: 5
  before: [formerly, previously, used to, no longer, the old, the former, the legacy, the deprecated, the removed, the deleted,
    the retired, removed the, deleted the, replaces, replacing, supersedes, moved from, renamed from, migrated from,
    extracted from, such as, recreate, reintroduce, bring back, 旧, 以前, 原来]
  just_before: [not, "no", never, if, like, for example, was, were, old, former, legacy, deprecated, removed, deleted, retired,
    dropped, replaced, renamed, moved, instead of, rather than, create, create a, create the, create a new, generate,
    generates the, writes, written to, not use, t use, never use, not run, t run, never run]
  just_after: [removed, deleted, gone, retired, deprecated, legacy, renamed, replaced, moved, generated]
  after: [was removed, were removed, been removed, is removed, was deleted, were deleted, been deleted, is gone, are gone,
    was retired, were retired, is retired, no longer, was renamed, was moved, has moved, been moved, been renamed, moved to,
    renamed to, replaced by, was replaced, superseded, is deprecated, is obsolete, is now in, is now at, not exist, t exist,
    is generated, are generated, if present, if it exists, if exists, 削除済, 削除され, 廃止, 已删除, 已移除]
  # So does a heading, or the line above a list or a table, that ends in one of `labels` or has one of `labelled` too.
  labels: [removed, deleted, retired, renamed, moved, gone, deprecated, obsolete, legacy, old, former, archive, archived,
    no longer, changelog, version history, 削除済, 廃止, 已删除, 已废弃]
  labelled: [path, file, folder, directory, directories, location, module, script, name, layout, structure, these, following,
    since, do not]
  # And so does the head of its column, or of a later one.
  old_columns: [old, former*, previous*, before, from, was, legacy, original, removed, retired, deleted, deprecated, 旧]
  new_columns: [new, now, replace*, use instead, instead, moved, renamed, successor, 新]
  # A folder or a file of this name is about the past, unless it lies in one of `code_dirs`.
  archives: [archive, archives, archived, attic, deprecated, retired, CHANGELOG]
  code_dirs: [src, lib, app, apps, packages, pkg, internal, crates]
  # A new file of such a name, in a folder of another name, is no old one that has moved.
  common_names: [index, main, mod, lib, __init__, README, AGENTS, CLAUDE, types, utils, page, route, package, config]
  # The programs that run package scripts: whether their `run` takes nothing else, and their options that take a value.
  runners:
    npm: {runs_only_scripts: true, valued: [-w, --workspace, --prefix]}
    pnpm: {runs_only_scripts: true, valued: [-F, --filter, -C, --dir]}
    yarn: {runs_only_scripts: false, valued: [--cwd, workspace]}
    bun: {runs_only_scripts: false, valued: [-F, --filter, --cwd]}
  runner_commands: [add, audit, ci, create, dlx, exec, i, init, install, link, list, outdated, pack, publish, remove, update,
    upgrade, version, why, x]

names:
  # What people take for Markdown.
  markdown_extensions: [md, mdc, mdx, markdown]
  # Slips, in lower case, and the name that the client reads.
  misspelt_files:
    claude.md: CLAUDE.md
    .claude.md: CLAUDE.md
    claude.mdc: CLAUDE.md
    claude.markdown: CLAUDE.md
    claude.local.md: CLAUDE.local.md
    agents.md: AGENTS.md
  misspelt_dirs:
    {rule: rules, rules: rules, skill: skills, skills: skills, command: commands, commands: commands, agent: agents,
     agents: agents}
  # Other people's files and test data, which nobody here would change to suit the client.
  foreign_dirs: [node_modules, vendor, vendored, third_party, third-party, thirdparty, fixtures, __fixtures__,
    test-fixtures, testdata, test-data, test_data, __snapshots__]
  # Files that may be meant for a project that is generated or copied from them.
  sample_dirs: [template, templates, example, examples, samples, starters, scaffold, scaffolds]
  # Away from the top folder, a file of this name is most often a page about agents, and no slip.
  page_names: [agents.md]
  # After `@`, these end the name of a site or a handle more often than that of a file.
  site_endings: [org]
  # Here claude.md is a page about Claude.
  page_dirs: [doc, docs, documentation, content, website, site, blog, pages, wiki, guides, prompts]

# When `--fix` may import an AGENTS.md. A line that names the file has a `pointing` word before the name, and nothing or a
# `following` word after it. No instruction may name it near a `refusing` word. An apostrophe counts as a space.
agents_md:
  pointing: [see, read, follow, refer, consult, use, check, load, are in, is in, live in, lives in, moved to, source of truth,
    lee, consulta, sigue, ver, voir, lire, siehe, lies, veja]
  following: [for, first, before, and, in, it, which, para, pour, für]
  refusing: [not, dont, refrain, forbidden, jamais, aider,
    never, "no", don t, doesn t, isn t, shouldn t, can t, cannot, mustn t, won t, instead,
    rather, without, legacy, old, ignore, skip, avoid, disregard, only, unless, if, when,
    another, other, codex, cursor, copilot, gemini, obsolete, outdated, deprecated, stale, nunca, ignora, nicht, pas, não]
  # Here an AGENTS.md is published, or is a sample of another tool's set-up.
  shipped_dirs: [public, static, assets, dist, www, wwwroot, config, configs, dotfiles, presets,
    skeleton, starter, prompts, codex, cursor,
    copilot, gemini, opencode, windsurf]

# The frontmatter by which other tools load a rule only sometimes. Case, `-` and `_` don't count.
scope_keys:
  patterns: [paths, globs, glob, applyto, appliesto, filematchpattern, path, filepatterns]
  sometimes: {alwaysapply: ["false"], inclusion: [filematch, manual], trigger: [glob, manual, modeldecision]}
  always: {alwaysapply: ["true"], inclusion: [always], trigger: [alwayson]}
  everything: ["*", "**", "**/*", "**/*.*"]

# An instruction concerns the whole project if it has an absolute word, one of the topics, and no local word.
# The topics are acts that need no file to be read first, so that nothing would bring the instruction back in time.
project_wide:
  absolute: [always, never]
  topics:
    - [force push, force pushing, push force]
    - [git push, push to main, push to master, push to the main, push directly]
    - [commit to main, commit to master, commit to the main, commit directly]
    - [git commit, git commits, commit message, commit messages, sign off, signed off by, co authored by]
    - [no verify]
    - [git reset, git stash, git rebase, git add, git clean]
    - [project wide, repo wide, repository wide, anywhere in the repo, anywhere in the repository]
  local: [here, this folder, this directory, this package, this module, this crate, this app, this file, these files]
