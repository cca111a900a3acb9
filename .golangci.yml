version: "2"

run:
  build-tags: [hosts]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # Imports point down the layers of docs/architecture.md. Each rule names a layer,
    # and what neither it nor any below it may import.
    depguard:
      rules:
        everything:
          files: ["!$test", "!**/bench/capture/**", "!**/internal/testkit/**", "**/{cmd,pkg,internal}/**"]
          deny:
            - pkg: github.com/jev-mcp/jev-mcp/internal/testkit
        app:
          files: ["!$test", "**/internal/app/**", "**/pkg/{run,stream}/**", "**/pkg/{verify,trace,session,desktop}/**", "**/internal/{match,outline,receipt,timeline}/**", "**/pkg/{action,observe,policy}/**", "**/internal/{browserfind,catalog,input,keys,origin,proctree,redact,textkit}/**"]
          deny:
            - pkg: github.com/jev-mcp/jev-mcp/pkg/transport
        stream:
          files: ["!$test", "**/pkg/{run,stream}/**", "**/pkg/{verify,trace,session,desktop}/**", "**/internal/{match,outline,receipt,timeline}/**", "**/pkg/{action,observe,policy}/**", "**/internal/{browserfind,catalog,input,keys,origin,proctree,redact,textkit}/**"]
          deny:
            - pkg: github.com/jev-mcp/jev-mcp/internal/app
        run:
          files: ["!$test", "**/pkg/run/**", "**/pkg/{verify,trace,session,desktop}/**", "**/internal/{match,outline,receipt,timeline}/**", "**/pkg/{action,observe,policy}/**", "**/internal/{browserfind,catalog,input,keys,origin,proctree,redact,textkit}/**"]
          deny:
            - pkg: github.com/jev-mcp/jev-mcp/pkg/stream
            - pkg: github.com/jev-mcp/jev-mcp/pkg/session$
            - pkg: github.com/jev-mcp/jev-mcp/pkg/desktop
        parts:
          files: ["!$test", "**/pkg/{verify,trace,session,desktop}/**", "**/internal/{match,outline,receipt,timeline}/**", "**/pkg/{action,observe,policy}/**", "**/internal/{browserfind,catalog,input,keys,origin,proctree,redact,textkit}/**"]
          deny:
            - pkg: github.com/jev-mcp/jev-mcp/pkg/run
        match:
          files: ["!$test", "**/internal/{match,outline,receipt,timeline}/**", "**/pkg/{action,observe,policy}/**", "**/internal/{browserfind,catalog,input,keys,origin,proctree,redact,textkit}/**"]
          deny:
            - pkg: github.com/jev-mcp/jev-mcp/pkg/verify
            - pkg: github.com/jev-mcp/jev-mcp/pkg/trace
        vocabulary:
          files: ["!$test", "**/pkg/{action,observe,policy}/**", "**/internal/{browserfind,catalog,input,keys,origin,proctree,redact,textkit}/**"]
          deny:
            - pkg: github.com/jev-mcp/jev-mcp/internal/match
            - pkg: github.com/jev-mcp/jev-mcp/internal/outline
            - pkg: github.com/jev-mcp/jev-mcp/internal/receipt
            - pkg: github.com/jev-mcp/jev-mcp/internal/timeline
        leaves:
          files: ["!$test", "**/internal/{browserfind,catalog,input,keys,origin,proctree,redact,textkit}/**"]
          deny:
            - pkg: github.com/jev-mcp/jev-mcp/pkg/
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
