# A tag such as v0.2.0 tests and builds on each platform, publishes to npm and PyPI, and drafts a release.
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
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes strace musl-tools
      - run: cargo +stable test --locked
      - run: cargo +stable build --profile dist --locked --target "$TARGET"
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
      - name: Pack it for npm and PyPI
        run: |
          python scripts/package dist --binary "$BINARY" --target "$TARGET"
          # Each job packs the same launcher, and only a Unix one can mark it as executable.
          if [[ $TARGET != x86_64-unknown-linux-musl ]]; then
            rm "dist/ctxplan-${GITHUB_REF_NAME#v}.tgz"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      # For PyPI's trusted publishing.
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish to npm, the launcher after the binaries that it needs
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in ctxplan-[a-z]*.tgz "ctxplan-${GITHUB_REF_NAME#v}.tgz"; do
            # A second attempt goes on from where the first one failed.
            package=$(tar -xzOf "$tarball" package/package.json | jq -r '.name + "@" + .version')
            if [[ -z $(npm view "$package" version 2>/dev/null) ]]; then
              npm publish "./$tarball"
            fi
          done
      - run: mkdir wheels && mv ./*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
          skip-existing: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ctxplan-v* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ctxplan-v* SHA256SUMS
