#!/usr/bin/env bash
# Builds the programs of an earlier release from the git history into .tools/releases/COMMIT, for the tests of upgrades.
# Usage: build-release.sh COMMIT
set -euo pipefail
cd "$(dirname "$0")/.."

programs=$PWD/.tools/releases/$1
[ ! -d "$programs" ] || exit 0
mkdir -p .tools/releases
work=$(mktemp -d "$programs.XXXXXX")
trap 'rm -rf "$work"' EXIT
git archive "$1" | tar -x -C "$work"
go build -C "$work" -buildvcs=false -tags gms_pure_go,netgo,osusergo -ldflags='-s -w' -o bin/ ./cmd/...
mv "$work/bin" "$programs"
