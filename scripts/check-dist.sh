#!/usr/bin/env bash
# Installs each form in dist/ as a user who is not root and has neither Go nor a compiler, and runs its demo.
# When root runs this on Linux, that user has no network either.
set -euo pipefail
cd "$(dirname "$0")/../dist"

fail() {
	echo "FAIL: $*"
	exit 1
}

if command -v sha256sum >/dev/null; then sha256sum -c SHA256SUMS; else shasum -a 256 -c SHA256SUMS; fi
place=$(mktemp -d /tmp/railyard-dist.XXXXXX)
trap 'rm -rf "$place"' EXIT
cp railyard* "$place"
cd "$place"

mkdir tools
ln -s /usr/bin/* tools
ln -sf /bin/* "$(command -v git)" "$(command -v node)" "$(command -v npm)" tools
rm -f tools/{go,gofmt,make,cc,c++,clang*,*gcc*,*g++*}
chmod -R a+rX .

as_newcomer() { "$@"; }
if [ "$(id -u)" = 0 ]; then
	chown 65534:65534 .
	as_newcomer() { unshare --net sh -ec 'ip link set lo up; exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"' sh "$@"; }
fi

# check FORM BIN COMMAND installs into the home folder FORM, after which `ry` must be in its folder BIN.
check() {
	local home=$place/$1 began=$SECONDS
	as_newcomer env -i HOME="$home" TMPDIR="$home" PATH="$home/$2:$place/tools" /bin/sh -ec "mkdir ~; $3; cd; ry demo --clean" >"$1.log" 2>&1 &&
		grep -q 'Add the fare command' "$1.log" || fail "$(cat "$1.log")"$'\n'"the $1 did not install, or its demo did not land its backlog"
	echo "The $1 installed, and its demo landed its backlog, in $((SECONDS - began)) s."
}

check archive bin 'tar -xzf railyard-*.tar.gz -C ~ --strip-components=1'
for file in man/man1/ry.1 man/man1/ry-bead-create.1 bash-completion/completions/ry zsh/site-functions/_ry; do
	[ -s "archive/share/$file" ] || fail "the archive lacks share/$file"
done
check npm-package bin 'npm install --global --prefix ~ --offline ./railyard-*.tgz'

[ "$(uname)" = Linux ] || exit 0
# This dpkg has a database of its own, which does not know that git is installed.
check deb usr/bin 'mkdir -p ~/var/lib/dpkg; dpkg --root="$HOME" --log=/dev/null --force-not-root,bad-path,depends --install railyard_*.deb'
for program in archive/bin/*; do
	headers=$(readelf --program-headers "$program")
	[[ $headers != *INTERP* ]] || fail "${program##*/} needs this system's C library, so it may not run on an older one"
done
