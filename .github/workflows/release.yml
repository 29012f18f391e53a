# A tag such as v0.3.0 tests and builds on each platform, publishes to npm, PyPI and the branch `plugin`, and drafts a
# release. Started by hand, it is a dry run, which makes all the same files and publishes none.
name: release

on:
  push:
    tags: ["v[0-9]+.*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  DRY_RUN: ${{ github.event_name != 'push' }}

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.read.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Read the version, and check the tag and the repository
        id: read
        run: |
          cargo metadata --no-deps --format-version 1 | jq '.packages[0]' >crate.json
          version=$(jq -r .version crate.json)
          echo "version=$version" >>"$GITHUB_OUTPUT"
          if [[ $DRY_RUN == false && $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::Cargo.toml has the version $version, which is not the tag's."
            exit 1
          fi
          if [[ $(jq -r .repository crate.json) != "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" ]]; then
            echo "::error::Trusted publishing needs repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\" in Cargo.toml."
            exit 1
          fi

  build:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, suffix: .exe }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      VERSION: ${{ needs.version.outputs.version }}
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/ctxplan${{ matrix.suffix }}
      # Otherwise the binary needs the Visual C++ runtime, which Windows doesn't come with.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      CARGO_TARGET_AARCH64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes strace musl-tools
      - run: cargo +stable test --locked --no-fail-fast
      - if: runner.os == 'Linux'
        run: cargo +stable test --locked --test safety -- --ignored
      - run: cargo +stable build --profile dist --locked --target "$TARGET"
      - name: Check that it runs and has the version
        run: |
          export HOME=$RUNNER_TEMP USERPROFILE=$RUNNER_TEMP CTXPLAN_MANAGED_DIR=$RUNNER_TEMP
          test "$("$BINARY" --version)" = "ctxplan $VERSION"
          "$BINARY" context --fresh
      - name: Pack it with the manual and the completions
        run: |
          name="ctxplan-v$VERSION-$TARGET"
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
            rm "dist/ctxplan-$VERSION.tgz"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: dist/*
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.target }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  publish:
    needs: [version, build]
    runs-on: ubuntu-24.04
    # npm and PyPI trust only this environment, so a dry run can't publish there.
    environment: ${{ github.event_name == 'push' && 'release' || 'dry-run' }}
    permissions:
      contents: write
      # For trusted publishing.
      id-token: write
    env:
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      # Trusted publishing needs 11.5.1 or later.
      - run: npm install --global npm@11.19.1
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: actions/download-artifact@v5
        with:
          pattern: binary-*
          path: binaries

      # All is made before anything is published.
      - name: Make the plugin, as a commit with no parent
        run: |
          binaries=()
          for binary in binaries/binary-*/*; do
            # An artifact loses its mode.
            chmod +x "$binary"
            target=$(basename "$(dirname "$binary")")
            binaries+=("${target#binary-}=$binary")
          done
          scripts/package-plugin "$RUNNER_TEMP/plugin" "${binaries[@]}"
          cd "$RUNNER_TEMP/plugin"
          git init --quiet --initial-branch plugin
          git add --all --force
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message "ctxplan $VERSION"
          git ls-tree -r --long HEAD
      - name: Sort the files
        working-directory: dist
        run: |
          mkdir wheels
          mv ./*.whl wheels
          sha256sum ctxplan-v* >SHA256SUMS

      - name: Publish to npm, the launcher after the binaries that it needs
        working-directory: dist
        run: |
          for tarball in ctxplan-[a-z]*.tgz "ctxplan-$VERSION.tgz"; do
            # A second attempt goes on from where the first one failed.
            package=$(tar -xzOf "$tarball" package/package.json | jq -r '.name + "@" + .version')
            if [[ -z $(npm view "$package" version 2>/dev/null) ]]; then
              npm publish --dry-run="$DRY_RUN" "./$tarball"
            fi
          done
      - if: env.DRY_RUN == 'true'
        run: pipx run twine check dist/wheels/*
      - if: env.DRY_RUN == 'false'
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/wheels
          skip-existing: true
      - name: Replace the branch `plugin`
        working-directory: ${{ runner.temp }}/plugin
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          options=(--force)
          if [[ $DRY_RUN == true ]]; then
            options+=(--dry-run)
          fi
          gh auth setup-git
          git push "${options[@]}" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" plugin
      - name: Draft the release
        if: env.DRY_RUN == 'false'
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "v$VERSION" --draft --verify-tag --generate-notes ctxplan-v* SHA256SUMS
