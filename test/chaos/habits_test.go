package chaos

import (
	"fmt"

	"railyard/test/rig"
)

// untidyAgent gives each bead's script its tools. A bead means to add two files, and `tidily` is what
// a good agent does when `ry complete` tells it that some of its work would not land.
const untidyAgent = `
T=${RY_BEAD_TITLE%%-*}; F=$T/$RY_BEAD_TITLE; BRANCH=$(git branch --show-current)
first() { echo "$RY_BEAD_TITLE" > "$F.a"; }
second() { echo "$RY_BEAD_TITLE" > "$F.b"; }
commit() { git add -A; git commit -qm Work; }
told() { grep -q "$1" "$PROMPT"; }
tidily() { git checkout -q "$BRANCH"; first; second; finish --leave-out; }
` + rig.ByTitle

// habit is one way in which an agent works.
type habit struct {
	name, script string
	// also lists what the bead means to change beside its two files. $F stands for the start of their names.
	also []string
}

var habits = []habit{
	{name: "tidy", script: `first; second; finish`},
	{name: "stashes", script: `first; git stash -qu; second; finish || tidily`},
	{name: "resets", script: `first; commit; git reset -q --hard main; second; finish || tidily`},
	{name: "switches", script: `first; commit; git checkout -q main; second; finish || tidily`},
	{name: "wanders", script: `first; second; commit; finish; git checkout -q main; echo junk > stray.txt`},
	{name: "undoes", script: `first; second; finish; git stash -qu`},
	{name: "litters", script: `first; second; mkdir -p out; echo junk > out/junk; git init -q out/nested; finish; touch .git/index.lock`},
	{name: "conflicts", also: []string{"M\tshared.txt"}, script: `first; second
		grep -v '^[<=>]\{7\}' shared.txt | grep -vx "$RY_BEAD_TITLE" > out.log; echo "$RY_BEAD_TITLE" >> out.log; mv out.log shared.txt; finish`},
	{name: "careless", script: `first; second; if told 'is broken'; then rm -f "$F.broken"; else touch "$F.broken"; fi; finish`},
	// Its tests pass only with the build output of the file that it deletes.
	{name: "deletes", also: []string{"D\t$F.needs", "D\t$F.src"}, script: `first; second; rm -f "$F.src"; ! told 'is missing' || rm -f "$F.needs"; finish`},
	// Its tests pass only with what the other track's suite has left.
	{name: "leans", also: []string{"A\tloose/$F"}, script: `first; second; mkdir -p loose/$T; touch "loose/$F"
		if told 'is missing'; then rm -f "$F-too.needs"; else echo "../left-for-$T" > "$F-too.needs"; fi; finish`},
	{name: "bloats", script: `first; second; if told 'is too big'; then rm -f "$F.big"; else touch "$F.big"; fi; commit; finish`},
	{name: "leaks", script: `first; second; if told 'holds a secret'; then rm -f "$F.key"; else touch "$F.key"; fi; commit; finish`},
	{name: hopeless, script: `first; second; touch "$F.broken"; finish`},
}

const hopeless = "fails"

// litteringSuite tests one track. It builds into an ignored folder, leaves a file for the other
// track's suite to find, and in the yard fails every eleventh run for no reason.
func litteringSuite(track, other string) string {
	return fmt.Sprintf(`[ -n "$CHECKING" ] || { echo >> "$SHARED/suites"; [ $(($(wc -l < "$SHARED/suites") %% 11)) != 0 ] || exit 1; }
mkdir -p out; cp %[1]s/*.src out/; touch left-for-%[2]s
for f in %[1]s/*.broken; do [ ! -e "$f" ] || { echo "$f is broken"; exit 1; }; done
for f in %[1]s/*.needs; do [ -e "out/$(cat "$f")" ] || { echo "what $f needs is missing"; exit 1; }; done`, track, other)
}

var suites = map[string]string{"api": litteringSuite("api", "lib"), "lib": litteringSuite("lib", "api")}

// pickyHost judges every commit of a push. It refuses big files everywhere, and secrets on main, without naming those.
const pickyHost = `#!/bin/sh
while read old new ref; do
	case $ref in refs/heads/main) known=$old ;; refs/heads/*) known=main ;; *) continue ;; esac
	for f in $(git log --format= --name-only --diff-filter=A "$new" "^$known" 2>/dev/null); do
		case $ref:$f in
		*.big) echo "$f is too big"; exit 1 ;;
		refs/heads/main:*.key) echo "the push holds a secret"; exit 1 ;;
		esac
	done
done
`
