#!/usr/bin/env bash
# Runs a command with a Docker engine. Where none answers, it starts Debian's, in namespaces that end with the command.
# That needs root. Nothing is installed outside .tools/, and inside there is no network: download Go modules first.
# Usage: with-docker.sh COMMAND...
set -euo pipefail

engine="$(cd "$(dirname "$0")/.." && pwd)/.tools/docker"

unpack_engine() {
	[ ! -d "$engine" ] || return 0
	local work
	mkdir -p "${engine%/*}"
	work=$(mktemp -d "$engine.XXXXXX")
	apt-get update -qq
	(cd "$work" && apt-get download -qq -o APT::Sandbox::User=root docker.io containerd runc tini)
	for package in "$work"/*.deb; do
		dpkg-deb --extract "$package" "$work"
		rm "$package"
	done
	mv "$work" "$engine"
}

# When this shell ends, the kernel ends every process in its namespace.
run_inside() {
	ip link set lo up
	mount -t tmpfs tmpfs /run
	export PATH=$engine/usr/bin:$engine/usr/sbin:$PATH DOCKER_HOST=unix:///run/docker.sock
	echo '{"iptables": false, "ip-masq": false}' >/run/docker.json
	dockerd --config-file /run/docker.json --data-root "$1" >"$engine/dockerd.log" 2>&1 &
	shift
	until docker info >/dev/null 2>&1; do
		if ! kill -0 $! 2>/dev/null || [ $SECONDS -gt 120 ]; then
			tail "$engine/dockerd.log"
			echo "FAIL: the Docker engine did not start"
			return 1
		fi
		sleep 0.5
	done
	"$@"
}

if [ "$1" = --inside ]; then
	run_inside "${@:2}"
elif docker info >/dev/null 2>&1; then
	exec "$@"
elif [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
	echo "FAIL: no Docker engine answers; start one, or run this as root on Debian"
	exit 1
else
	unpack_engine
	data=$(mktemp -d)
	trap 'rm -rf "$data"' EXIT
	RY_TEST_DOLT_IMAGE=scratch unshare --net --mount --pid --fork --mount-proc --kill-child "$0" --inside "$data" "$@"
fi
