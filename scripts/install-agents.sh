#!/usr/bin/env bash
# Installs the pinned agent CLIs that the tests drive into .tools/agents.
set -euo pipefail

prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/agents"

# Each row is a package, its version, and its program below node_modules. The
# native programs are in platform packages, so no install script has to run.
pinned='
@anthropic-ai/claude-code 2.1.358 @anthropic-ai/claude-code-*/claude
@openai/codex 0.177.3 @openai/codex-*/vendor/*/bin/codex
@google/gemini-cli 0.72.0 @google/gemini-cli/bundle/gemini.js
opencode-ai 1.19.5 opencode-*/bin/opencode
@github/copilot 1.0.102 @github/copilot-*/copilot
'

missing() {
	local package version program
	while read -r package version program; do
		[ -n "$package" ] || continue
		set -- "$prefix"/node_modules/$program
		if ! [ -x "$1" ] || ! grep -qsF "\"version\": \"$version\"" "$prefix/node_modules/$package/package.json"; then
			echo "$package@$version"
		fi
	done <<<"$pinned"
}

wanted=$(missing)
[ -n "$wanted" ] || exit 0
if ! command -v npm >/dev/null; then
	echo "npm is not installed, so the tests of the agent CLIs will skip; install Node 20 or later to run them"
	exit 0
fi

mkdir -p "$prefix"
npm install --prefix "$prefix" --save-exact --ignore-scripts --include=optional \
	--no-audit --no-fund --loglevel=error $wanted
wanted=$(missing)
if [ -n "$wanted" ]; then
	echo "no program for this platform came with" $wanted "in $prefix; remove that folder and try again" >&2
	exit 1
fi
