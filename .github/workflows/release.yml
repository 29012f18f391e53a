# A tag such as v0.1.0 builds a binary for each platform and drafts a release with them.
name: release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/ctxplan${{ matrix.suffix }}
    steps:
      # The rules and templates are embedded, so every platform must get the same bytes.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          cargo +stable build --profile dist --locked --target "$TARGET"
      - name: Check that it runs and has the tag's version
        run: |
          test "$("$BINARY" --version)" = "ctxplan ${GITHUB_REF_NAME#v}"
          "$BINARY" context --fresh
      - name: Pack it with the manual and the completions
        run: |
          name="ctxplan-$GITHUB_REF_NAME-$TARGET"
          mkdir -p dist "$name/completions"
          cp "$BINARY" README.md LICENSE* "$name"
          "$BINARY" manual >"$name/ctxplan.1"
          "$BINARY" completions bash >"$name/completions/ctxplan.bash"
          "$BINARY" completions zsh >"$name/completions/_ctxplan"
          "$BINARY" completions fish >"$name/completions/ctxplan.fish"
          "$BINARY" completions powershell >"$name/completions/ctxplan.ps1"
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ctxplan-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ctxplan-* SHA256SUMS
