// Package detect looks at a repository and drafts its railyard.yaml.
//
// It goes by what is committed on the base branch, since that is all a workspace
// will hold. The only program it runs is git.
package detect

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"railyard/internal/config"
)

const maxName = 30

// Findings is what a repository says about the yard it needs.
type Findings struct {
	Root       string // the top folder of the checkout
	Origin     string // the URL of the remote "origin" without credentials, or ""
	Owner      string
	BaseBranch string
	Agent      Agent // the first agent on PATH, or else Claude Code
	Tracks     []config.Track
	HasHooks   bool
	Regenerate []config.Regenerate
	Notes      []string // what the user should check or do next
}

// Repo inspects the checkout that dir is in.
func Repo(ctx context.Context, dir string) (Findings, error) {
	git, err := open(ctx, dir)
	if err != nil {
		return Findings{}, err
	}
	f := Findings{Root: git.dir, Owner: owner(ctx, git)}
	f.BaseBranch, err = git.baseBranch(ctx)
	if err != nil {
		return Findings{}, err
	}
	if git.ask(ctx, "branch", "--show-current") != f.BaseBranch {
		f.note("Work will start from and land on %s, which is not the branch you are on; change base_branch if that is wrong.", f.BaseBranch)
	}
	t, err := readTree(ctx, git, f.BaseBranch)
	if err != nil {
		return Findings{}, err
	}
	f.findOrigin(ctx, git)
	f.findTracks(ctx, git, t)
	f.HasHooks, f.Regenerate = git.hasHooks(ctx, t), config.RegenerateFor(t.files)
	f.findAgent()
	return f, ctx.Err()
}

func (f *Findings) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// findOrigin drops a token from the URL, because the config is often committed.
func (f *Findings) findOrigin(ctx context.Context, git checkout) {
	f.Origin = git.ask(ctx, "config", "remote.origin.url")
	scheme, rest, _ := strings.Cut(f.Origin, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 && strings.HasPrefix(scheme, "http") {
		f.Origin = scheme + "://" + rest[at+1:]
		f.note("The credentials in origin's URL are left out of the config; to land there, give them to a git credential helper.")
	}
}

// owner takes the first usable of git's user name, its email and the login name.
func owner(ctx context.Context, git checkout) string {
	firstName, _, _ := strings.Cut(git.ask(ctx, "config", "user.name"), " ")
	mailbox, _, _ := strings.Cut(git.ask(ctx, "config", "user.email"), "@")
	for _, candidate := range []string{firstName, mailbox, os.Getenv("USER")} {
		if name := slug(candidate); name != "" {
			return name
		}
	}
	return "me"
}

// slug makes text safe as an owner's or a track's name. It may come out empty.
func slug(text string) string {
	words := strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			return r
		case unicode.Is(unicode.Mn, r):
			return -1
		}
		return ' '
	}, norm.NFD.String(strings.ToLower(text))))
	name := strings.Join(words, "-")
	return name[:min(len(name), maxName)]
}
