version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gochecknoinits
    - gocritic
    - misspell
    - modernize
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions: ["(*github.com/coder/websocket.Conn).CloseNow"]
    depguard:
      # Imports point down the list in docs/architecture.md.
      rules:
        standard-library-only:
          files: ["**/limit/*.go", "**/retry/*.go", "**/internal/gate/*.go", "**/internal/job/*.go",
                  "**/internal/paced/*.go", "**/internal/pause/*.go", "**/internal/provider/**",
                  "**/internal/backoff/*.go", "**/internal/units/span/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/ecluse/ecluse/internal/backoff
            - github.com/ecluse/ecluse/internal/gate
            - github.com/ecluse/ecluse/internal/paced
            - github.com/ecluse/ecluse/internal/pause
            - github.com/ecluse/ecluse/internal/problem
            - github.com/ecluse/ecluse/internal/provider
            - github.com/ecluse/ecluse/internal/units/span
            - github.com/ecluse/ecluse/retry
        only-tests-panic-on-errors:
          files: ["$all", "!$test", "!**/bench/**", "!**/e2e/**"]
          deny:
            - pkg: github.com/ecluse/ecluse/internal/must
        engine-knows-no-git-yaml-or-http:
          files: ["**/internal/engine/**", "**/internal/store/**", "!$test"]
          deny:
            - pkg: net/http
            - pkg: github.com/ecluse/ecluse/internal/action
            - pkg: github.com/ecluse/ecluse/internal/config
            - pkg: github.com/ecluse/ecluse/internal/gitrepo
            - pkg: github.com/ecluse/ecluse/internal/trigger
        actions-know-no-storage:
          files: ["**/internal/action/**", "!$test"]
          deny:
            - pkg: github.com/ecluse/ecluse/internal/engine
            - pkg: github.com/ecluse/ecluse/internal/store
            - pkg: github.com/ecluse/ecluse/internal/trigger
        interfaces-talk-to-the-service:
          files: ["**/internal/cli/**", "**/internal/httpapi/**", "**/internal/client/**", "!$test"]
          deny:
            - pkg: github.com/ecluse/ecluse/internal/engine
            - pkg: github.com/ecluse/ecluse/internal/store
            - pkg: github.com/ecluse/ecluse/internal/trigger
  exclusions:
    presets: [comments, std-error-handling]

formatters:
  enable: [gofmt, goimports]
