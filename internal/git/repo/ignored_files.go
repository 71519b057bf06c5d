package repo

import "context"

// IgnoredFiles lists what git ignores in the workspace. A folder that holds nothing else is one entry, with a final slash.
func (w *Workspace) IgnoredFiles(ctx context.Context) ([]string, error) {
	return w.git().list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}
