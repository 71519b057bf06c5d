#!/usr/bin/env bash
# Installs packages from conda-forge into .tools/NAME, unless they are there.
# Usage: install-conda.sh NAME PACKAGE...
set -euo pipefail

tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
prefix=$tools/$1
shift
[ "$(cat "$prefix/installed" 2>/dev/null)" != "$*" ] || exit 0
if ! command -v micromamba >/dev/null; then
	echo "micromamba is not installed, so what needs $* will be skipped"
	exit 0
fi
rm -rf "$prefix"
micromamba create --yes --quiet --root-prefix "$tools/conda-cache" --prefix "$prefix" --override-channels --channel conda-forge "$@"
echo "$*" >"$prefix/installed"
