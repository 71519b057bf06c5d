cat "$root/cli/usage.txt"
