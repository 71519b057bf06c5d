#!/usr/bin/env bash
# Lists the packages that link Dolt, or those that do not.
# Usage: packages.sh dolt|pure PATTERN...
set -euo pipefail

kind=$1
shift
go list -f '{{.ImportPath}} {{join .Deps " "}}' "$@" |
	awk -v kind="$kind" '(/ github.com\/dolthub\// ? "dolt" : "pure") == kind { print $1 }'
