package repo

import "context"

// Upstream returns the URL of a local repo's own remote "origin", or "" if it has none.
func (r *Repo) Upstream(ctx context.Context) string {
	local, err := r.locate(ctx)
	if err != nil || local == nil {
		return ""
	}
	url, _ := git{dir: local.gitDir}.withConfig(setting{"safe.bareRepository", "all"}).run(ctx, "config", "--get", "remote.origin.url")
	return url
}
