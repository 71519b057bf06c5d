owner: demo
repo: .
agent:
  runtime: command
  command: sh "$RY_DEMO/agent.sh"
tracks:
  - name: lib
    file_patterns: ["lib/**"]
    engine_slots: 3
    test: sh test.sh
  - name: cli
    file_patterns: ["cli/**"]
    engine_slots: 2
    test: sh test.sh
