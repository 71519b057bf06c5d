package github

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	ghTimeout   = 20 * time.Second // gh may wait for a locked keychain
	tokenRemedy = "set GH_TOKEN, store a token with `ry secret set github`, or run `gh auth login`"
)

// Token finds a token for the address: in the environment, else the stored one, else gh's.
// stored returns "" if there is none.
func (a Address) Token(ctx context.Context, stored func() (string, error)) (string, error) {
	names := []string{"GH_TOKEN", "GITHUB_TOKEN"}
	if !isCloud(a.Host()) {
		names = append([]string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}, names...)
	}
	for _, name := range names {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return token, nil
		}
	}
	if token, err := stored(); token != "" || err != nil {
		return strings.TrimSpace(token), err
	}
	ctx, cancel := context.WithTimeout(ctx, ghTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", a.Host())
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if token := strings.TrimSpace(string(out)); err == nil && token != "" {
		return token, nil
	}
	return "", errors.New("there is no token; " + tokenRemedy)
}
