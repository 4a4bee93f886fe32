version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    rules:
      # The functions of a table share one type.
      - {linters: [unparam], path: internal/insight/sim/faults.go}
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    # Imports point down the table in docs/architecture.md.
    depguard:
      rules:
        internal:
          files: ["**/internal/**", "!$test"]
          deny:
            - pkg: github.com/rackfold/rackfold$
              desc: nothing internal imports the public API
        record:
          files: ["**/internal/record/**", "**/internal/storage/**", "**/internal/hadoop/**"]
          deny:
            - pkg: github.com/rackfold/rackfold/internal/task
              desc: the record path lies below the tasks
            - pkg: github.com/rackfold/rackfold/internal/control
              desc: the record path lies below the coordinator
            - pkg: github.com/rackfold/rackfold/internal/settings
              desc: settings are parsed at the edge, into each package's options
        task:
          files: ["**/internal/task/**"]
          deny:
            - pkg: github.com/rackfold/rackfold/internal/control
              desc: a worker knows its coordinator only through internal/wire
        scheduler:
          files: ["**/internal/control/sched/**", "!$test"]
          list-mode: strict
          allow: [cmp$, math$, slices$, time$, github.com/rackfold/rackfold/internal/ids$]
        examples:
          files: ["**/examples/**", "!$test"]
          deny:
            - pkg: github.com/rackfold/rackfold/internal
              desc: examples use only the public API

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
