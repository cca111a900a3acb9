version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - forbidigo
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.Sleep$
          msg: wait for the event instead
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: stdout carries the protocol; write to the command's own output
    usestdlibvars:
      # A form's method is in lower case, as the DOM gives it.
      http-method: false
    nolintlint:
      require-specific: true
      require-explanation: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: _test\.go$|^benchmarks/|^scripts/
        linters: [forbidigo]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
