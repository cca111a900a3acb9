name: live

# It spends credit, so it runs only when asked.
on:
  workflow_dispatch:
    inputs:
      model:
        description: The Jev model
        default: jev-latest

permissions:
  contents: read

jobs:
  jev:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: go install ./cmd/jev-mcp
      - name: Ask Jev
        env:
          TYPESAFE_API_KEY: ${{ secrets.TYPESAFE_API_KEY }}
          TYPESAFE_MODEL: ${{ inputs.model }}
        run: |
          jev-mcp selftest --live
          jev-mcp bench --fixtures testdata/bench/sites.json --chooser jev --chooser mock --markdown bench.md
          cat bench.md >>"$GITHUB_STEP_SUMMARY"
