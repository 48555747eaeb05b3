# Tests on Linux, Windows and macOS. For a tag such as v1.2.0, it attaches the three executables and the
# VS Code extension to a release.
name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An old Ubuntu, since a program needs the C library that it was built with.
          - { os: ubuntu-latest, container: "ubuntu:22.04", built: carom, name: carom-linux-x86_64 }
          - { os: windows-latest, built: carom.exe, name: carom-windows-x86_64.exe }
          - { os: macos-latest, built: carom, name: carom-macos-arm64 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # Players then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        run: |
          export DEBIAN_FRONTEND=noninteractive
          apt-get update
          apt-get install -y build-essential curl git xvfb xdotool x11-utils x11-xkb-utils libxcursor1 pulseaudio pulseaudio-utils
          curl --proto '=https' --fail --silent https://sh.rustup.rs | sh -s -- -y --profile minimal
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
          echo CAROM_NEEDS_WINDOW=1 >>"$GITHUB_ENV"
      - run: rustup update --no-self-update stable
      - run: cargo test --locked
      - if: startsWith(github.ref, 'refs/tags/')
        run: |
          cargo build --locked --release
          cp target/release/${{ matrix.built }} ${{ matrix.name }}
          ./${{ matrix.name }} test runtime-tests
      - if: startsWith(github.ref, 'refs/tags/')
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.name }}
          if-no-files-found: error

  checks:
    runs-on: ubuntu-latest
    # Debian has the browsers, Wine and the cross compilers as plain packages.
    container: rust:1-bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: apt-get update && apt-get install -y bzip2
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - if: startsWith(github.ref, 'refs/tags/')
        run: .ci/full

  extension:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - run: cp ../../LICENSE . && npx --yes @vscode/vsce@3 package --allow-missing-repository --out carom-vscode.vsix
        working-directory: editors/vscode
      - uses: actions/upload-artifact@v4
        with:
          name: carom-vscode.vsix
          path: editors/vscode/carom-vscode.vsix
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, checks, extension]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" carom-* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
