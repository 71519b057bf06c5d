#!/usr/bin/env bash
# Packs the built programs, completions, man pages and docs into dist/, laid out like an install prefix.
# Usage: dist.sh VERSION
set -euo pipefail
cd "$(dirname "$0")/.."

name=railyard-${1:-dev}-$(go env GOOS)-$(go env GOARCH)
top=dist/$name
rm -rf dist
mkdir -p "$top"/{bin,share/{man/man1,doc/railyard,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}}

for program in cmd/*; do
	cp "bin/${program#cmd/}" "$top/bin"
done
bin/ry completion bash >"$top/share/bash-completion/completions/ry"
bin/ry completion zsh >"$top/share/zsh/site-functions/_ry"
bin/ry completion fish >"$top/share/fish/vendor_completions.d/ry.fish"
go run ./scripts/genman "$top/share/man/man1"
cp -R README.md docs "$top/share/doc/railyard"

chmod -R u=rwX,go=rX "$top"
tar -czf "$top.tar.gz" -C dist "$name"
rm -r "$top"
cd dist
if command -v sha256sum >/dev/null; then sha256sum "$name.tar.gz"; else shasum -a 256 "$name.tar.gz"; fi >SHA256SUMS
echo "dist/$name.tar.gz"
