#!/usr/bin/env bash
# Merges a folder of coverage profiles, prints a line for each of the named
# packages under internal/, and fails unless all are above the minimum.
# Usage: coverage.sh FOLDER MERGED PATTERN...
set -euo pipefail

minimum=90
profiles=$1
merged=$2
shift 2

# A profile's lines read "file:range statements count".
{
	echo "mode: set"
	find "$profiles" -type f -exec cat {} + | awk '
		!/^mode:/ { block = $1 " " $2; runs[block] += $3 }
		END { for (block in runs) print block, (runs[block] > 0) }' | sort
} >"$merged"

go list "$@" | awk -v minimum=$minimum '
	NR == FNR {
		package = $1
		sub(/\/[^\/]*$/, "", package)
		total[package] += $2
		covered[package] += $2 * $3
		next
	}
	/^railyard\/internal\// && total[$1] > 0 {
		percent = 100 * covered[$1] / total[$1]
		verdict = percent > minimum ? "" : "  FAIL: not above " minimum "%"
		printf "%-40s %5.1f%% of %5d statements%s\n", $1, percent, total[$1], verdict
		if (verdict) failed = 1
	}
	END { exit failed }' "$merged" -
