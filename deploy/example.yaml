# The other files in this folder are rendered from this config by `make docs`.
# For a yard of your own, run `ry deploy render` beside its railyard.yaml.
owner: team
repo: https://git.example.com/team/shop.git
orchestrator: kubernetes
budget: {day_usd: 100}
tracks:
  - name: backend
    language: go
    file_patterns: ["cmd/**", "internal/**"]
    engine_slots: 6
  - name: frontend
    language: react
    file_patterns: ["web/**"]
    dir: web
    setup: npm ci
    engine_slots: 4
