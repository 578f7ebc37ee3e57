name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest image, because a binary needs the glibc that it was built with.
          - { runner: ubuntu-22.04, target: linux-x64, binary: phiscope }
          - { runner: ubuntu-22.04-arm, target: linux-arm64, binary: phiscope }
          - { runner: macos-15-intel, target: darwin-x64, binary: phiscope }
          - { runner: macos-15, target: darwin-arm64, binary: phiscope }
          - { runner: windows-2022, target: win32-x64, binary: phiscope.exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: ${{ matrix.binary }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - name: Run the tests that need no LLVM
        run: cargo test --workspace --locked
      - name: Build the binary and the extension
        run: |
          mkdir artifacts
          npm --prefix editors/vscode run package -- --target "$TARGET"
          mv editors/vscode/*.vsix artifacts/
          cp "target/release/$BINARY" .
          tar -czf "artifacts/phiscope-$TARGET.tar.gz" "$BINARY" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: artifacts

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes artifacts/*
