#!/usr/bin/env bash
# Installs the pinned test runners and package managers that the tests drive into .tools/runners.
set -euo pipefail

prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/runners"

# Vitest 5 needs Node 22.
from_npm='jest@30.5.2 mocha@12.0.3 vitest@4.1.12 pnpm@10.34.10'
from_conda='pytest=9.1.1'
# Rust is large, so the machine's own is used if it has one.
command -v cargo >/dev/null || from_conda="$from_conda rust"

# once NAME PACKAGES COMMAND... runs COMMAND with PACKAGES, unless it has done so before.
once() {
	local record=$prefix/$1.installed packages=$2
	shift 2
	[ "$(cat "$record" 2>/dev/null)" != "$packages" ] || return 0
	if ! command -v "$1" >/dev/null; then
		echo "$1 is not installed, so the tests that need $packages will skip, unless those are on PATH"
		return 0
	fi
	"$@" $packages
	echo "$packages" >"$record"
}

mkdir -p "$prefix"
once npm "$from_npm" npm install --prefix "$prefix" --save-exact --ignore-scripts --include=optional --no-audit --no-fund --loglevel=error
once conda "$from_conda" micromamba create --yes --quiet --root-prefix "$prefix/conda-cache" --prefix "$prefix/conda" --override-channels --channel conda-forge
