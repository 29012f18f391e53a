name: ctxplan lint
description: Checks that Claude Code's instructions live where they load and last.
branding: { icon: list, color: orange }

inputs:
  path:
    description: The folder that a session starts in.
    default: .
  fail-on:
    description: The mildest finding that fails the step, of note, warning, error and never.
    default: warning
  base:
    description: The branch, tag or commit whose findings are left out, such as main or origin/main. Empty reports all.
    default: ${{ github.base_ref }}

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        LINT_PATH: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASE: ${{ inputs.base }}
