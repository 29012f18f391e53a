# The thresholds and the words that the lints go by. What the client loads is in loading.yaml.

heavy_import_tokens: 5000
startup_tokens: 10000
# The least text that makes a duplicate worth a note.
duplicate_chars: 80
# An AGENTS.md of at most this many lines of prose that names CLAUDE.md only points other tools to it.
pointer_lines: 5

# This many rules in one folder that match no file are a pack, and get one finding.
pack_rules: 5

# How far back `stale-path` looks, in commits. A line with one of `former` says itself that the path has gone.
stale: {max_commits: 20000, former: [removed, deleted, formerly, former, previously, no longer, used to, renamed, replaced, replaces,
  moved, deprecated, legacy, old, gone, retired, not, never, don t, "no", if, create, creates, generated, generates, example,
  e g, 削除, 旧, 廃止, 删除, 已移除]}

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
