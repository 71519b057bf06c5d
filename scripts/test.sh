#!/usr/bin/env bash
# Runs the tests against programs built for coverage, then checks the coverage.
# `make test` calls it, and gives the build flags in GOFLAGS.
# Usage: [RACE=1] [TESTFLAGS=...] test.sh PATTERN...
# Leaves the merged profile in .cover/coverage.out and the output in .cover/test.log.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

out=$PWD/.cover
export RY_TEST_BIN=$out/bin RY_TEST_COVERDIR=$out/counters
# Counters of different modes cannot be merged, and the race detector needs atomic ones.
cover="-cover -covermode=atomic -coverpkg=railyard/..."
race=
[ "${RACE:-}" != 1 ] || race=-race

build_programs() {
	local programs
	programs=$(scripts/packages.sh pure ./cmd/...)
	if [ -n "$programs" ]; then
		go build $race $cover -ldflags=-w -o "$RY_TEST_BIN/" $programs
	fi
	go build $cover -ldflags=-w -o "$RY_TEST_BIN/" ./cmd/ry-dolt
}

# Every exit of a covered program leaves a counter file, and there are tens of
# thousands. This folds those written so far into one profile. A file gets its
# name only once it is complete, so it is safe while the tests run.
fold_counters() {
	local batch
	batch=$(mktemp -d "$out/batch.XXXXXX")
	find "$RY_TEST_COVERDIR" -name 'covcounters.*' -exec sh -c 'mv "$@" "$0"' "$batch" {} +
	if [ -n "$(ls "$batch")" ]; then
		cp "$RY_TEST_COVERDIR"/covmeta.* "$batch"
		go tool covdata textfmt -i "$batch" -o "$out/profiles/${batch##*/}"
	fi
	rm -r "$batch"
}

fold_while_testing() {
	local seconds=0
	while [ ! -e "$out/finished" ] && kill -0 $$ 2>/dev/null; do
		sleep 1
		seconds=$((seconds + 1))
		if [ $((seconds % 30)) = 0 ]; then fold_counters; fi
	done
	fold_counters
}

# Drops progress lines, and figures that count only one package's share of the coverage.
tidy_output() {
	awk '/^=== |^coverage: |^\trailyard.*\tcoverage: / { next } { sub(/\tcoverage: .*/, ""); print; fflush() }'
}

# run_tests KIND FLAGS PATTERN...
run_tests() {
	local kind=$1 flags=$2 packages
	shift 2
	packages=$(scripts/packages.sh "$kind" "$@") || return
	[ -n "$packages" ] || return 0
	go test $flags $cover -coverprofile="$out/profiles/$kind" -count=1 -timeout=30m ${TESTFLAGS:-} $packages 2>&1 |
		tee -a "$out/test.log" |
		tidy_output
}

# A race in a program that a test started may fail no test, but it leaves a report.
check_races() {
	local reports=("$out"/races/*)
	[ ${#reports[@]} = 0 ] && return
	cat "${reports[@]}"
	echo "FAIL: the race detector wrote ${#reports[@]} reports to $out/races"
	return 1
}

rm -rf "$out"/{counters,profiles,races,finished,test.log,coverage.out} "$out"/batch.*
mkdir -p "$out"/{bin,counters,profiles,races}
build_programs
# By default, every program built with -race sleeps for a second as it exits.
export GORACE="atexit_sleep_ms=0 log_path='$out/races/report'"

fold_while_testing &
folder=$!
status=0
run_tests pure "$race" "$@" || status=1
run_tests dolt "" "$@" || status=1
touch "$out/finished"
wait $folder || status=1

check_races || status=1
scripts/coverage.sh "$out/profiles" "$out/coverage.out" "$@" || status=1
exit $status
