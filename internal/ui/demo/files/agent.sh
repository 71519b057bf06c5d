# The demo's scripted agent. Like any agent, it gets a prompt on stdin and a
# workspace as its working directory, and ends with `ry complete`.
set -eu
prompt=$(cat)
. "$RY_DEMO/changes.sh"

case $RY_PHASE in
research | plan)
	ry doc put "$RY_BEAD" "$RY_PHASE" "$RY_DEMO/$RY_PHASE.md"
	exec ry complete "$RY_BEAD" "A prepared document, played back by the demo's script."
	;;
qa) exec ry complete "$RY_BEAD" "A scripted approval: both steps are in the diff." --verdict approve ;;
esac

# Real agents clash by chance. To clash every time, the second of a pair starts
# before the first finishes, and finishes after the first has landed.
await() {
	tries=0
	until "$@" || [ $((tries += 1)) -gt 600 ]; do sleep 0.1; done
}
landed() { [ -n "$(git -C "$RY_DEMO/rail" log --first-parent --format=%h --grep="^$1\$" main)" ]; }
overtake() { await test -e "$RY_DEMO/state/$1.started"; }
overtaken() {
	: >"$RY_DEMO/state/$1.started"
	await landed "$2"
}

implement() {
	case $RY_BEAD_TITLE in
	"Read clock times") add_clock ;;
	"List the stations") add_stations ;;
	"Format money") add_money ;;
	"Refuse unknown commands") refuse_unknown ;;
	"Rename minutes to to_minutes") overtake journey; rename_minutes lib/clock*.sh ;;
	"Time a journey") overtaken journey "Rename minutes to to_minutes"; add_journey ;;
	"Add the stations command") overtake board; add_stations_command ;;
	"Add the board command") overtaken board "Add the stations command"; add_board_command ;;
	"Find the next train") add_next ;;
	"Price a journey") add_fare; ry step set "$RY_BEAD" 1 --status done; ry step set "$RY_BEAD" 2 --status done ;;
	"Add the next command") add_next_command ;;
	"Add the fare command") add_fare_command ;;
	*)
		ry bead update "$RY_BEAD" --status blocked --reason "the demo's scripted agent knows only the demo's own beads"
		exit
		;;
	esac
}

# resolve joins the lists of commands on the two sides of the conflict.
resolve() {
	echo "commands:" $(sed -n 's/^commands://p' cli/usage.txt | tr ' ' '\n' | sort -u) >cli/usage.new
	mv cli/usage.new cli/usage.txt
}

if grep -q '^<<<<<<< ' cli/usage.txt; then
	echo "cli/usage.txt has conflict markers; keeping the commands of both sides."
	resolve
	summary="Resolved a conflict in cli/usage.txt by keeping both commands."
elif printf '%s\n' "$prompt" | grep 'minutes: .*not found'; then
	echo "The merge test says that minutes is gone; calling to_minutes instead."
	rename_minutes lib/journey.sh
	summary="Repaired after a failed merge test: minutes had become to_minutes."
else
	implement
	summary="A prepared change with its test, played back by the demo's script."
fi
sh test.sh
ry complete "$RY_BEAD" "$summary"
