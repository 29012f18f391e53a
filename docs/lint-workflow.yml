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
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: OWNER/ctxplan@v0.3.0
