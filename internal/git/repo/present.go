package repo

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
)

// skipCI ends the message of a checkpoint, so that the host starts no build for it.
const skipCI = "\n\n[skip ci]"

// skipRequest matches the words by which a commit message keeps the common hosts from building a push.
var skipRequest = regexp.MustCompile(`(?i)\[(skip[ -]ci|ci[ -]skip|no ci|skip actions|actions skip)\]`)

// WithoutSkipCI returns a message that makes no host skip a build. GitHub skips a whole push for any one commit in it.
func WithoutSkipCI(message string) string {
	return skipRequest.ReplaceAllString(strings.ReplaceAll(message, skipCI+"\n", "\n"), "($1)")
}

// rawCommit is a commit as `git rev-list --header` prints it.
type rawCommit struct {
	hash              Commit
	tree              string
	parents           []Commit
	author, committer person
	signed            bool
	message           string
}

type person struct{ name, email, date string }

func parsePerson(line string) (p person) {
	p.name, line, _ = strings.Cut(line, "<")
	p.email, p.date, _ = strings.Cut(line, "> ")
	p.name = cmp.Or(strings.TrimSpace(p.name), "unknown") // git writes no commit without one
	return p
}

func parseCommit(record string) rawCommit {
	headers, indented, _ := strings.Cut(record, "\n\n")
	hash, headers, _ := strings.Cut(headers, "\n")
	c := rawCommit{hash: Commit(hash)}
	for line := range strings.SplitSeq(headers, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "tree":
			c.tree = value
		case "parent":
			c.parents = append(c.parents, Commit(value))
		case "author":
			c.author = parsePerson(value)
		case "committer":
			c.committer = parsePerson(value)
		case "gpgsig":
			c.signed = true
		}
	}
	for line := range strings.Lines(indented) {
		c.message += strings.TrimPrefix(line, "    ")
	}
	return c
}

// Presentable returns a commit with the files of c, whose history may reach the base. None of its commits makes a host
// skip a build, and all are signed if the user signs. Authors, dates and order stay, and so does each commit that needs
// no change, which is usually c itself. With an error it returns c.
// What has landed is left alone, and so is all that the commits in keep lead to.
func (r *Repo) Presentable(ctx context.Context, c Commit, keep ...Commit) (Commit, error) {
	id, err := r.Identity(ctx)
	if err != nil {
		return c, err
	}
	g, err := r.mirror(ctx)
	if err != nil {
		return c, err
	}
	records, err := g.list(ctx, append([]string{"rev-list", "--header", "--topo-order", "--reverse"}, r.beyondBases(c, keep...)...)...)
	if err != nil {
		return c, err
	}
	copies := map[Commit]Commit{}
	for _, record := range records {
		old := parseCommit(record)
		message, parents := WithoutSkipCI(old.message), slices.Clone(old.parents)
		for i, parent := range parents {
			parents[i] = cmp.Or(copies[parent], parent)
		}
		if message == old.message && slices.Equal(parents, old.parents) && (old.signed || !id.Signs) {
			continue
		}
		writer := g.withEnv("GIT_AUTHOR_NAME="+old.author.name, "GIT_AUTHOR_EMAIL="+old.author.email,
			"GIT_AUTHOR_DATE=@"+old.author.date, "GIT_COMMITTER_DATE=@"+old.committer.date)
		if id.Signs {
			copies[old.hash], err = writer.signedCommit(ctx, old.tree, message, parents)
		} else {
			copies[old.hash], err = writer.commitTree(ctx, old.tree, message, parents)
		}
		if err != nil {
			return c, err
		}
	}
	return cmp.Or(copies[c], c), nil
}

// markCheckpoint returns a commit on top of c that changes nothing and makes the host skip the build. It is the same
// commit each time, so work that stands still is pushed only once.
func (w *Workspace) markCheckpoint(ctx context.Context, c Commit, message string) (Commit, error) {
	g, err := w.committer(ctx)
	if err != nil {
		return "", err
	}
	date, err := g.run(ctx, "log", "-1", "--format=%cI", string(c), "--")
	if err != nil {
		return "", err
	}
	return g.withEnv("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).commitTree(ctx, string(c)+"^{tree}", message+"\n", []Commit{c})
}

// present makes saved work Presentable, and moves the branch to the outcome. If the user's key is locked, the work goes
// on as it is: the merge queue signs what it lands, and reports the key.
func (w *Workspace) present(ctx context.Context, saved Saved) (Commit, error) {
	st, err := w.load()
	if err == nil {
		err = w.send(ctx, saved.Commit)
	}
	if err != nil {
		return saved.Commit, err
	}
	c, _ := w.repo.Presentable(ctx, saved.Commit, saved.Base)
	if c == saved.Commit {
		return c, nil
	}
	if err := w.own().do(ctx, "reset", "-q", "--soft", string(c)); err != nil {
		return saved.Commit, err
	}
	st.Saved = c
	return c, w.store(st)
}
