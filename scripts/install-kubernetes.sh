#!/usr/bin/env bash
# Installs an API server, etcd and kubectl from conda-forge into .tools/kubernetes, for the test of the manifests.
set -euo pipefail

prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/kubernetes"
if [ -x "$prefix/bin/kube-apiserver" ]; then
	exit 0
fi
if [ "$(uname)" != Linux ] || ! command -v micromamba >/dev/null; then
	echo "the test of the Kubernetes manifests will skip; it needs Linux and micromamba"
	exit 0
fi
micromamba create --yes --quiet --root-prefix "$prefix-cache" --prefix "$prefix" --override-channels --channel conda-forge \
	kubernetes-server kubernetes-client etcd
