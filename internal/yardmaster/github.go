package yardmaster

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"railyard/internal/bead"
	"railyard/internal/config"
	"railyard/internal/github"
	"railyard/internal/repo"
	"railyard/internal/store"
	"railyard/internal/vault"
	"railyard/internal/yard"
)

// farewell bounds the last try at closing issues, which holds up a stop.
const farewell = 10 * time.Second

// hub keeps one client for all of a process's requests, so that they share its rate limits.
type hub struct {
	mu     sync.Mutex
	client *github.Client
}

func (h *hub) connect(ctx context.Context, y *yard.Yard) (*github.Client, error) {
	c := y.Config()
	settings, remote := c.GitHub, c.Repo
	settings.APIURL = cmp.Or(settings.APIURL, os.Getenv("GITHUB_API_URL"))
	if !repo.IsURL(remote) {
		remote = y.Repo.Upstream(ctx)
	}
	at, err := github.Locate(settings, remote)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.client != nil && h.client.Address == at {
		return h.client, nil
	}
	h.client, err = github.New(at, func(ctx context.Context) (string, error) {
		token, err := at.Token(ctx, func() (string, error) { return storedToken(y) })
		y.Conceal(token)
		return token, err
	})
	return h.client, err
}

// storedToken is "" only if the vault lacks the default name: one that the config names must be there.
func storedToken(y *yard.Yard) (string, error) {
	name := y.Config().GitHub.TokenSecret
	token, err := y.Vault().Get(name)
	if errors.Is(err, vault.ErrNoSecret) && name == config.DefaultTokenSecret {
		return "", nil
	}
	return token, err
}

// followGitHub closes issues and watches pull requests beside the merge queue, which never waits for it.
func (m *master) followGitHub(ctx context.Context) {
	pulls, issues := &errand{master: m, scope: store.PullsScope}, &issueCloser{errand: errand{master: m, scope: store.IssuesScope}}
	var watching sync.WaitGroup
	watching.Go(func() { m.repeat(ctx, nil, pulls.watchPulls) })
	m.repeat(ctx, nil, issues.round)
	watching.Wait()
	m.settleLastIssues(ctx)
}

// errand is recurring business with GitHub.
type errand struct {
	*master
	scope    store.Scope
	failures int
	quiet    bool // no alert of its scope stands
}

// settle raises an alert for trouble that lasts, and returns how long to wait after a failure.
func (e *errand) settle(ctx context.Context, failure error) (time.Duration, error) {
	if limit, ok := errors.AsType[*github.Limited](failure); ok {
		e.log.Info(failure)
		return max(time.Until(limit.Until), poll), nil
	}
	if failure == nil || ctx.Err() != nil {
		return 0, e.succeed(ctx)
	}
	e.failures++
	why := e.yard.Mask(failure.Error())
	wait := bead.Backoff(e.failures, min(e.yard.Config().GitHub.Poll.Duration, 2*time.Second), 5*time.Minute)
	if e.log.Warn(why); e.failures < store.Strikes {
		return wait, nil
	}
	e.quiet = false
	return wait, e.store.Raise(ctx, e.scope, store.GitHubFailed, why)
}

func (e *errand) succeed(ctx context.Context) error {
	if e.failures = 0; e.quiet {
		return nil
	}
	err := e.store.Clear(ctx, e.scope)
	e.quiet = err == nil
	return err
}
