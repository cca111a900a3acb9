#!/usr/bin/env bash
# Measures jev-mcp against its peers and prints the tables. `run.sh --help` lists the flags.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH="$PWD/.tools/bin:$PATH"
exec node benchmarks/main.js "$@"
