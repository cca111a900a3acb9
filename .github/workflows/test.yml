name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  # The whole suite needs Debian's browsers, sites and desktop programs.
  linux:
    runs-on: ubuntu-latest
    container:
      image: golang:1.26-bookworm
      # The hosts' tests make a network of their own, which a plain container may not.
      options: --init --shm-size=2g --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # The API is compared with that of the last release.
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: git config --global --add safe.directory '*'
      - run: .ci/run

  # Elsewhere: the tests that need none of those, and the demo on the runner's own Chrome.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      JEV_MCP_DOWNLOAD: "false"
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: scripts/test-portable
      - run: go install ./cmd/jev-mcp
      - run: jev-mcp doctor
      - run: jev-mcp demo

  docker:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - run: docker build -t jev-mcp .
      - run: docker run --rm --network none jev-mcp demo
