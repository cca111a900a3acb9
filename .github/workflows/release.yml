name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  draft:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: VERSION="$GITHUB_REF_NAME" make dist
      # dist holds the archives, the bundles, SHA256SUMS and server.json.
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
