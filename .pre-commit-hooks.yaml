- id: ctxplan-lint
  name: ctxplan lint
  description: Checks that Claude Code's instructions live where they load and last.
  entry: ctxplan lint
  language: rust
  # Moving any file can leave a pattern or an import with nothing to name.
  always_run: true
  pass_filenames: false
