- &lint
  id: ctxplan-lint
  name: ctxplan lint
  description: Checks that Claude Code's instructions live where they load and last.
  entry: ctxplan lint
  # Only what the commit brings can fail it. `args: []` judges the whole working tree.
  args: [--staged]
  language: python
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  # Moving any file can leave a pattern or an import with nothing to name.
  always_run: true
  pass_filenames: false

# For a platform or a commit that has no wheel.
- <<: *lint
  id: ctxplan-lint-source
  language: rust
