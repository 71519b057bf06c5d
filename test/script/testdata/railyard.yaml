# The agent is the session's agents/TITLE.sh if it has one, and otherwise writes one file.
owner: alice
repo: .
agent:
  runtime: command
  command: |
    script="$WORK/agents/${RY_BEAD_TITLE:-$RY_PHASE}.sh"
    if [ -f "$script" ]; then exec sh -e "$script"; fi
    echo "writing $RY_BEAD_TITLE" | tee "$RY_BEAD.txt"; echo; echo written
    ry complete "$RY_BEAD" "Wrote $RY_BEAD_TITLE"
tracks:
  - {name: backend, language: go, engine_slots: 2, test: test ! -e broken}
  - {name: frontend, language: go, engine_slots: 1, test: "true"}
