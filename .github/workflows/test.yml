name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: PostgreSQL ${{ matrix.pg }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04]
        # 15 and 18 share a job, which adds the pg_upgrade test.
        pg: ["14", "15 18", "16", "17"]
        include:
          - { os: ubuntu-24.04-arm, pg: "16" }
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade test builds the last release
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: clippy, rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.pg }}
      - run: make test PG="${{ matrix.pg }}"

  # Only Debian has a server of this version.
  postgresql-19:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2 # also for a newer Node.js than Debian 12 has
      - run: rustup component add clippy rustfmt
      - run: make test PG=19

  # The server tests need Linux, for libfaketime and apt. This runs all that does not.
  macos:
    name: PostgreSQL 18 on macOS
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: |
          brew install postgresql@18
          echo "$(brew --prefix postgresql@18)/bin" >>"$GITHUB_PATH"
      - run: cargo test --locked --package ids
      - run: make all install
      - run: |
          initdb -D "$RUNNER_TEMP/data" -E UTF8 --no-locale
          pg_ctl -D "$RUNNER_TEMP/data" -l "$RUNNER_TEMP/log" start
          make installcheck

  docker:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: docker build .
