#!/usr/bin/env bash
# Runs the Compose deployment, and then the store and end-to-end tests against Dolt in a container.
# `make test-container` prepares what it needs. Leaves the output in .cover/container.log.
set -euo pipefail
cd "$(dirname "$0")/.."

# against_dolt ARGUMENT... runs `go test` against a new container.
against_dolt() {
	go run -C test/container . go test -count=1 -timeout 30m ${TESTFLAGS:-} "$@"
}

# Each test leaves a database, and Dolt's transactions slow down with every database on the server. So one container serves 20 tests.
run_all() {
	local status=0 batches
	PATH=$PWD/.tools/compose/bin:$PATH go test -C test/container -count=1 ${TESTFLAGS:-} . || status=1
	against_dolt ./internal/store || status=1
	batches=$(go test -list '^Test' ./test/e2e | grep '^Test' | xargs -n 20 | tr ' ' '|')
	for batch in $batches; do
		against_dolt -run "^($batch)\$" ./test/e2e || status=1
	done
	return $status
}

mkdir -p .cover
run_all 2>&1 | tee .cover/container.log | grep --line-buffered -v '^=== '
