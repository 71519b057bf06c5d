# The instant agent adds an empty file named by its bead's title, and notes when it started and finished.
[ "$RY_PHASE" = implement ] || exit 0
echo "$RY_BEAD_TITLE $(date +%s%N)" >>"$BENCH/starts"
: >"$RY_BEAD_TITLE"
ry complete "$RY_BEAD" "Added a file." || exit
echo "$RY_BEAD_TITLE $(date +%s%N)" >>"$BENCH/finishes"
