package agent

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// renewalWait is how long a run waits for another to renew their login, before it starts anyway.
	renewalWait = 30 * time.Second
	renewalPoll = 100 * time.Millisecond
)

// login is the stored login that a run starts with. A refresh token works only once, so of several processes that
// renew one login together, all but the first are logged out.
type login struct {
	path    string
	content []byte
	// turn is held while this run is the one to renew the login.
	turn *flock.Flock
}

// awaitLogin returns once the login needs no renewal, or it is this run's turn to renew it.
func awaitLogin(ctx context.Context, spec Spec, p Profile) *login {
	if len(p.Home.Logins) == 0 {
		return &login{}
	}
	folder := cmp.Or(expand("${"+p.Home.LoginVariable+"}", spec.environment()), spec.folder(p.Home))
	l := &login{path: filepath.Join(folder, p.Home.Logins[0])}
	ctx, cancel := context.WithTimeout(ctx, renewalWait)
	defer cancel()
	for ; ; time.Sleep(renewalPoll) {
		l.content, _ = os.ReadFile(l.path) // an agent with an API key needs no login
		if p.loginDue == nil || !p.loginDue(l.content) || ctx.Err() != nil {
			return l
		}
		// The lock is on the login itself, so that it holds for every yard of the user's.
		l.turn = flock.New(l.path, flock.SetFlag(os.O_RDONLY))
		if mine, err := l.turn.TryLock(); mine || err != nil {
			return l
		}
	}
}

// endTurn lets the next run try to renew the login.
func (l *login) endTurn() {
	if l.turn != nil {
		_ = l.turn.Close()
		l.turn = nil
	}
}

// changed reports whether another login is stored now than when the run started.
func (l *login) changed() bool {
	now, err := os.ReadFile(l.path)
	return err == nil && !bytes.Equal(now, l.content)
}
