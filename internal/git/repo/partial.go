package repo

import (
	"context"
	"fmt"
	"strings"
)

// fetchFromRepo fetches into the mirror. A partial clone cannot serve the files that it has never downloaded, so the
// mirror then takes the history from where that clone came from, and only the clone's own commits from the clone.
func (r *Repo) fetchFromRepo(ctx context.Context, args ...string) error {
	g, err := r.remote(ctx)
	if err != nil {
		return err
	}
	failure := fetch(ctx, g, remoteName, args...)
	if failure == nil {
		return nil
	}
	url := r.promisor(ctx)
	if url == "" {
		return failure
	}
	upstream, err := r.reach(ctx, url)
	if err == nil {
		err = fetch(ctx, upstream, remoteName, "--prune", "+"+headRefs+"*:"+foreignRefs+"heads/*", "+"+tagRefs+"*:"+foreignRefs+"tags/*")
	}
	if err != nil {
		return fmt.Errorf("it is a partial clone, and the rest of its history cannot be fetched from %s: %w", Redact(url), err)
	}
	return fetch(ctx, g, remoteName, args...)
}

// promisor returns the URL from which the repo downloads the objects that it lacks, or "" if it is not a partial clone.
func (r *Repo) promisor(ctx context.Context) string {
	local, _ := r.locate(ctx) // the caller has reported a failure
	if local == nil {
		return ""
	}
	var v view
	v.all, _ = git{}.withEnv("GIT_DIR="+local.gitDir).listConfig(ctx, func(key string) bool { return strings.HasPrefix(key, "remote.") })
	for _, s := range v.all {
		if remote, ok := strings.CutSuffix(s.key, ".promisor"); ok && s.value == "true" {
			return v.get(remote + ".url")
		}
	}
	return ""
}
