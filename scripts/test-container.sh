#!/usr/bin/env bash
# Runs the Compose deployment, and then the store and end-to-end tests against Dolt in a container.
# `make test-container` prepares what it needs. Leaves the output in .cover/container.log.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p .cover
{
	PATH=$PWD/.tools/compose/bin:$PATH go test -C test/container -count=1 ${TESTFLAGS:-} .
	go run -C test/container . go test -count=1 -timeout 30m ${TESTFLAGS:-} ./internal/store ./test/e2e
} 2>&1 | tee .cover/container.log | awk '!/^=== / { print; fflush() }'
