#!/usr/bin/env bash
# Installs the pinned agent CLIs that the tests drive into .tools/agents.
set -euo pipefail

claude_version=2.1.358
prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/agents"

# The native binary is in a platform package, so no install script has to run.
installed() {
	local package
	for package in "$prefix"/node_modules/@anthropic-ai/claude-code-*; do
		if [ -x "$package/claude" ] && grep -qsF "\"version\": \"$claude_version\"" "$package/package.json"; then
			return 0
		fi
	done
	return 1
}

if installed; then
	exit 0
fi
if ! command -v npm >/dev/null; then
	echo "npm is not installed, so the tests of Claude Code will skip; install Node 20 or later to run them"
	exit 0
fi

mkdir -p "$prefix"
npm install --prefix "$prefix" --save-exact --ignore-scripts --include=optional \
	--no-audit --no-fund --loglevel=error "@anthropic-ai/claude-code@$claude_version"
if ! installed; then
	echo "Claude Code $claude_version has no binary for this platform in $prefix; remove that folder and try again" >&2
	exit 1
fi
