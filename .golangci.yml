version: "2"
run:
  build-tags: [gms_pure_go]
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        rules-do-no-io:
          files: ["**/internal/bead/*.go", "**/internal/train/*.go", "!$test"]
          deny:
            - {pkg: os, desc: rules do no I/O}
            - {pkg: net, desc: rules do no I/O}
            - {pkg: railyard/, desc: rules depend on nothing}
        workflow-does-no-io:
          files: ["**/internal/workflow/*.go", "!$test"]
          deny:
            - {pkg: os, desc: rules do no I/O}
            - {pkg: net, desc: rules do no I/O}
            - {pkg: railyard/internal/store, desc: rules depend only on rules}
            - {pkg: railyard/internal/config, desc: rules depend only on rules}
        sql-in-store:
          files: ["!**/internal/store/**", "!$test"]
          deny:
            - {pkg: gorm.io, desc: all SQL lives in store}
        dolt-in-ry-dolt:
          files: ["!**/internal/doltserver/**"]
          deny:
            - {pkg: github.com/dolthub, desc: only ry-dolt links Dolt}
        server-in-ry-dolt:
          files: ["!**/cmd/ry-dolt/**", "!**/internal/doltserver/**"]
          deny:
            - {pkg: railyard/internal/doltserver, desc: only ry-dolt links Dolt}
        go-git-in-merge:
          files: ["!**/internal/merge/**"]
          deny:
            - {pkg: github.com/go-git, desc: go-git would slow the start of ry and swell every engine}
        go-github-in-yardmaster:
          files: ["!**/internal/github/**", "!**/internal/yardmaster/**"]
          deny:
            - {pkg: github.com/google/go-github, desc: go-github would slow the start of ry and swell every engine}
            - {pkg: railyard/internal/github, desc: only ry-yardmaster links go-github}
        roles-stand-alone:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: railyard/internal/engine, desc: a role is linked only into its own program}
            - {pkg: railyard/internal/yardmaster, desc: a role is linked only into its own program}
            - {pkg: railyard/internal/dispatch, desc: a role is linked only into its own program}
        surfaces-on-top:
          files: ["**/internal/**", "!**/internal/cli/**"]
          deny:
            - {pkg: railyard/internal/cli, desc: no rule lives in a surface}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
