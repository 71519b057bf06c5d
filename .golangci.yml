version: "2"
run:
  build-tags: [gms_pure_go]
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, forbidigo, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: ^internal/ui/}
  settings:
    depguard:
      rules:
        # Each layer may import itself and the layers that it lists. ui is on top, and may import any.
        sys-layer:
          files: ["**/internal/sys/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/sys]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        rules-layer:
          files: ["**/internal/rules/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/rules]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
            - {pkg: os, desc: rules do no I/O}
            - {pkg: net, desc: rules do no I/O}
        agent-layer:
          files: ["**/internal/agent/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/agent, railyard/internal/sys]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        git-layer:
          files: ["**/internal/git/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/git, railyard/internal/sys]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        store-layer:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/store, railyard/internal/sys, railyard/internal/rules]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        config-layer:
          files: ["**/internal/config/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/config, railyard/internal/sys, railyard/internal/rules, railyard/internal/agent]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        intake-layer:
          files: ["**/internal/intake/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/intake, railyard/internal/sys, railyard/internal/rules, railyard/internal/config]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        forge-layer:
          files: ["**/internal/forge/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/forge, railyard/internal/sys, railyard/internal/rules, railyard/internal/config, railyard/internal/git]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        yard-layer:
          files: ["**/internal/yard/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/yard, railyard/internal/sys, railyard/internal/rules, railyard/internal/agent, railyard/internal/git, railyard/internal/store, railyard/internal/config, railyard/internal/intake]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        role-layer:
          files: ["**/internal/role/**", "!$test"]
          list-mode: lax
          allow: [railyard/internal/role, railyard/internal/sys, railyard/internal/rules, railyard/internal/agent, railyard/internal/git, railyard/internal/store, railyard/internal/config, railyard/internal/intake, railyard/internal/forge, railyard/internal/yard]
          deny:
            - {pkg: railyard/, desc: see the layers in docs/architecture.md}
        sql-in-store:
          files: ["!**/internal/store/**", "!$test"]
          deny:
            - {pkg: gorm.io, desc: all SQL lives in store}
        dolt-in-ry-dolt:
          files: ["!**/internal/store/doltserver/**"]
          deny:
            - {pkg: github.com/dolthub, desc: only ry-dolt links Dolt}
        server-in-ry-dolt:
          files: ["!**/cmd/ry-dolt/**", "!**/internal/store/doltserver/**"]
          deny:
            - {pkg: railyard/internal/store/doltserver, desc: only ry-dolt links Dolt}
        go-git-in-merge:
          files: ["!**/internal/git/merge/**"]
          deny:
            - {pkg: github.com/go-git, desc: go-git would slow the start of ry and swell every engine}
        go-github-in-forge:
          files: ["!**/internal/forge/github/**", "!**/internal/role/forgesync/**"]
          deny:
            - {pkg: github.com/google/go-github, desc: go-github would slow the start of ry and swell every engine}
            - {pkg: railyard/internal/forge/github, desc: only ry-yardmaster links go-github}
        roles-stand-alone:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: railyard/internal/role/engine, desc: a role is linked only into its own program}
            - {pkg: railyard/internal/role/yardmaster, desc: a role is linked only into its own program}
            - {pkg: railyard/internal/role/dispatch, desc: a role is linked only into its own program}
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^yard\.Yard\.Store$', msg: 'the command line, the web and MCP reach the store only through ops'}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
