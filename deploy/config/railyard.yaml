# Written by `ry deploy render`, which replaces it.
owner: team
repo: https://git.example.com/team/shop.git
base_branch: ""
branch_prefix: ry/team
dolt:
  host: dolt
  port: 3306
  database: railyard_team
  user: root
  tls: true
  ca_file: /secrets/dolt.crt
agent:
  runtime: claude
  command: claude
  env: []
  billing: auto
tracks:
  - name: backend
    language: go
    file_patterns:
      - cmd/**
      - internal/**
    engine_slots: 6
    system_prompt: ""
    dir: .
    setup: ""
    check: ""
    test: go test ./...
    results: ""
    retest: ""
    preview: ""
  - name: frontend
    language: react
    file_patterns:
      - web/**
    engine_slots: 4
    system_prompt: ""
    dir: web
    setup: npm ci
    check: ""
    test: npm test
    results: ""
    retest: ""
    preview: ""
claim_order: age
heartbeat:
  interval: 10s
  stale: 1m
limits:
  attempts: 3
  conflicts: 10
  cycles: 5
  iterations: 500
  step_failures: 3
  silence: 2m
  model_silence: 20m
  tool: 30m
  test: 30m
merge:
  mode: push
  method: merge
  slots: 1
  stack: false
  batch: 32
  protected: []
  clean: false
  fence: true
  hooks: false
  guard: []
  max_file_mb: 5
github:
  repo: ""
  api_url: ""
  token_secret: github
  poll: 1m
budget:
  bead_usd: 0
  day_usd: 100
  day_minutes: 0
prices: {}
logs:
  retention: 14d
  run_mb: 20
backup:
  every: 1h
  keep: 24
workflow:
  default: direct
  gates: []
  max_review: 20
workspaces:
  finished: 1h
  merging: 1d
  idle: 3d
  alert_gb: 50
  push_every: 3m
roles: {}
sandbox: false
orchestrator: kubernetes
kubernetes:
  namespace: railyard-team
