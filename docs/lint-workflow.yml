# Copy this file to .github/workflows/. OWNER is a placeholder: put in the account that hosts ctxplan.
name: Instructions

on: pull_request

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # --base needs the commit at which the branch left its base.
          fetch-depth: 0
          persist-credentials: false
      - run: cargo install --locked --git https://github.com/OWNER/ctxplan
      - run: ctxplan lint --format github --base "origin/$GITHUB_BASE_REF"
