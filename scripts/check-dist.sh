#!/usr/bin/env bash
# Unpacks the archive in dist/ outside the checkout, and runs its demo there as a user who is not root.
set -euo pipefail
cd "$(dirname "$0")/../dist"

if command -v sha256sum >/dev/null; then sha256sum -c SHA256SUMS; else shasum -a 256 -c SHA256SUMS; fi
place=$(mktemp -d /tmp/railyard-dist.XXXXXX)
trap 'rm -rf "$place"' EXIT
tar -xzf railyard-*.tar.gz -C "$place" --strip-components=1
cd "$place"
for file in man/man1/ry.1 man/man1/ry-bead-create.1 bash-completion/completions/ry zsh/site-functions/_ry; do
	[ -s "share/$file" ] || { echo "FAIL: the archive lacks share/$file"; exit 1; }
done

as_user=
if [ "$(id -u)" = 0 ]; then
	chown -R 65534:65534 .
	as_user="setpriv --reuid=65534 --regid=65534 --clear-groups"
fi
$as_user env -i HOME="$place" TMPDIR="$place" PATH="$place/bin:$(dirname "$(command -v git)"):/usr/bin:/bin" ry demo --clean >demo.log 2>&1 &&
	grep -q 'Add the fare command' demo.log || { cat demo.log; echo "FAIL: the archive's demo did not land its backlog"; exit 1; }
echo "The archive's demo landed its backlog."
