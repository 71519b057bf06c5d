#!/usr/bin/env bash
# Packs built programs into dist/: an archive that is laid out like an install prefix, two npm packages and, on Linux, a .deb.
# Usage: dist.sh FOLDER VERSION
set -euo pipefail
cd "$(dirname "$0")/.."

programs=$1
version=${2:-dev}
os=$(go env GOOS)
arch=$(go env GOARCH)
name=railyard-$version-$os-$arch
stage=$PWD/dist/stage
prefix=$stage/$name

# Package managers want three numbers. A build between releases is a prerelease of 0.0.0.
number=${version#v}
[[ $number =~ ^[0-9]+\.[0-9]+\.[0-9]+ ]] || number=0.0.0-g$version

# fill_in TEMPLATE prints a file of packaging/ with its blanks filled in.
fill_in() {
	sed -e "s/@VERSION@/$number/g; s/@DEB_VERSION@/$(tr - '~' <<<"$number")/; s/@OS@/$os/g; s/@ARCH@/$arch/; s/@CPU@/${arch/amd64/x64}/g" \
		-e "s/@KILOBYTES@/$(du -sk "$prefix" | cut -f1)/" "packaging/$1"
}

lay_out_prefix() {
	mkdir -p "$prefix"/{bin,share/{man/man1,doc/railyard,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}}
	for program in cmd/*; do
		cp "$programs/${program#cmd/}" "$prefix/bin"
	done
	"$programs/ry" completion bash >"$prefix/share/bash-completion/completions/ry"
	"$programs/ry" completion zsh >"$prefix/share/zsh/site-functions/_ry"
	"$programs/ry" completion fish >"$prefix/share/fish/vendor_completions.d/ry.fish"
	go run ./scripts/genman "$prefix/share/man/man1"
	cp -R README.md docs "$prefix/share/doc/railyard"
	chmod -R u=rwX,go=rX "$prefix"
}

pack_npm() {
	mkdir "$stage"/{launcher,platform}
	fill_in npm/package.json >"$stage/launcher/package.json"
	cp packaging/npm/ry README.md "$stage/launcher"
	fill_in npm/platform.json >"$stage/platform/package.json"
	cp -R "$prefix/bin" "$stage/platform"
	npm pack --loglevel=error --pack-destination dist "$stage/launcher" "$stage/platform" >/dev/null
}

pack_deb() {
	mkdir -p "$stage/deb/DEBIAN"
	fill_in deb/control >"$stage/deb/DEBIAN/control"
	cp -R "$prefix" "$stage/deb/usr"
	# Debian's zsh looks here, and its manual pages are compressed.
	mv "$stage"/deb/usr/share/zsh/{site-functions,vendor-completions}
	gzip -9n "$stage"/deb/usr/share/man/man1/*
	chmod -R u=rwX,go=rX "$stage/deb"
	dpkg-deb --root-owner-group -Zgzip -z6 --build "$stage/deb" dist >/dev/null
}

rm -rf dist
lay_out_prefix
tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
if command -v npm >/dev/null; then pack_npm; else echo "npm is not installed, so there are no npm packages"; fi
if [ "$os" = linux ]; then
	if command -v dpkg-deb >/dev/null; then pack_deb; else echo "dpkg-deb is not installed, so there is no .deb"; fi
fi
rm -r "$stage"
cd dist
if command -v sha256sum >/dev/null; then sha256sum railyard*; else shasum -a 256 railyard*; fi >SHA256SUMS
ls -d "$PWD"/railyard*
