name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with: { name: site, path: web/dist }

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.10" }
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --workspace
      - run: cargo build --release --locked
      - uses: PyO3/maturin-action@v1
        with: { args: --release --locked --out wheels, manylinux: "2_28" }
      - uses: actions/upload-artifact@v4
        with:
          name: kuzure-${{ matrix.os }}
          path: |
            target/release/kuzure
            target/release/kuzure.exe
            wheels/*.whl

  bevy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo clippy --manifest-path examples/bevy/Cargo.toml -- -D warnings

  # The checker does not follow re-exports, so it also gets the crates that define public items.
  compatibility:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - uses: obi1kenobi/cargo-semver-checks-action@v2
        with:
          package: kuzure, kuzure-rigid
          baseline-rev: origin/${{ github.base_ref }}
          release-type: minor
