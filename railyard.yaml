# Railyard's config for its own repository. See docs/configuration.md.
#
# Agents run shell commands as you, without asking.

owner: railyard
repo: .
base_branch: main

budget:
  day_usd: 20

merge:
  # These decide what counts as passing, so a person approves changes to them.
  protected: [Makefile, .golangci.yml, .ci]

tracks:
  - name: core
    language: go
    file_patterns: ["**"]
    engine_slots: 2
    test: make test-quick
    conventions:
      layout: One job per file, short functions, and a comment on every package.
      errors: Name the thing, the cause and the way out.
      tests: Use real git and real Dolt. Wait on conditions, never on sleeps.
