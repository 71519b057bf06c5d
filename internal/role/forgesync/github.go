// Package forgesync keeps a yard and GitHub in step: it imports and closes issues, and opens and watches pull requests.
package forgesync

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"railyard/internal/config"
	"railyard/internal/config/vault"
	"railyard/internal/forge/github"
	"railyard/internal/git/repo"
	"railyard/internal/role/mergequeue"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/sys/loop"
)

// stopPatience bounds the last try at closing issues, which holds up a stop.
const stopPatience = 10 * time.Second

// Sync is a yard's business with GitHub. All its requests share one client, and so that client's rate limits.
type Sync struct {
	mergequeue.Parts

	mu     sync.Mutex
	client *github.Client
}

func (s *Sync) connect(ctx context.Context) (*github.Client, error) {
	c := s.Settings.Config()
	settings, remote := c.GitHub, c.Repo
	settings.APIURL = cmp.Or(settings.APIURL, os.Getenv("GITHUB_API_URL"))
	if !repo.IsURL(remote) {
		remote = s.Repo.Upstream(ctx)
	}
	at, err := github.Locate(settings, remote)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil && s.client.Address == at {
		return s.client, nil
	}
	s.client, err = github.New(at, func(ctx context.Context) (string, error) {
		token, err := at.Token(ctx, func() (string, error) { return s.storedToken() })
		s.Secrets.Conceal(token)
		return token, err
	})
	return s.client, err
}

// storedToken reads the token from the vault. It returns "" only if the default name is missing; a secret that the
// config names must exist.
func (s *Sync) storedToken() (string, error) {
	name := s.Settings.Config().GitHub.TokenSecret
	token, err := s.Secrets.Vault().Get(name)
	if errors.Is(err, vault.ErrNoSecret) && name == config.DefaultTokenSecret {
		return "", nil
	}
	return token, err
}

// Run closes issues and watches pull requests beside the merge queue, which never waits for it.
func (s *Sync) Run(ctx context.Context) {
	pulls, issues := &task{Sync: s, scope: alert.PullsScope}, &issueCloser{task: task{Sync: s, scope: alert.IssuesScope}}
	var watching sync.WaitGroup
	watching.Go(func() { loop.Repeat(ctx, nil, pulls.watchPulls, s.Log.Warn) })
	loop.Repeat(ctx, nil, issues.round, s.Log.Warn)
	watching.Wait()
	s.SettleLastIssues(ctx)
}

const poll = time.Second

// task is recurring work with GitHub. It backs off while it fails, and raises an alert if that lasts.
type task struct {
	*Sync
	scope    alert.Scope
	failures int
	quiet    bool // no alert of its scope stands
}

// settle raises an alert for trouble that lasts, and returns how long to wait after a failure.
func (e *task) settle(ctx context.Context, failure error) (time.Duration, error) {
	if limit, ok := errors.AsType[*github.Limited](failure); ok {
		e.Log.Info(failure)
		return max(time.Until(limit.Until), poll), nil
	}
	if failure == nil || ctx.Err() != nil {
		return 0, e.succeed(ctx)
	}
	e.failures++
	why := e.Secrets.Mask(failure.Error())
	wait := bead.Backoff(e.failures, min(e.Settings.Config().GitHub.Poll.Duration, 2*time.Second), 5*time.Minute)
	e.Log.Warn(why)
	if e.failures < alert.Strikes {
		return wait, nil
	}
	e.quiet = false
	return wait, e.Store.Raise(ctx, e.scope, alert.GitHubFailed, why)
}

func (e *task) succeed(ctx context.Context) error {
	e.failures = 0
	if e.quiet {
		return nil
	}
	err := e.Store.Clear(ctx, e.scope)
	e.quiet = err == nil
	return err
}
