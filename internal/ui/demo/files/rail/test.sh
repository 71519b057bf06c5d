# Runs every *_test.sh, and fails if any expectation does.
root=.
. lib/load.sh

rail() { sh cli/rail "$@"; }

# expect OUTPUT COMMAND…
expect() {
	want=$1
	shift
	got=$("$@" 2>&1)
	[ "$got" = "$want" ] || { echo "$*: want \"$want\", got \"$got\""; exit 1; }
}

status=0
for test in lib/*_test.sh cli/*_test.sh; do
	if (. "./$test"); then echo "ok   $test"; else echo "FAIL $test"; status=1; fi
done
exit $status
