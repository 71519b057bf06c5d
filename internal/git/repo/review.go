package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// ErrNoFile means that a commit has no file at a path.
var ErrNoFile = errors.New("no such file")

// Start is the commit that the patch of a span is taken against.
func (r *Repo) Start(ctx context.Context, s Span) (Commit, error) {
	return r.MergeBase(ctx, Commit(s.before()), s.Tip)
}

// FileAt reads a file of a commit in the mirror. The path is taken literally.
func (r *Repo) FileAt(ctx context.Context, c Commit, path string) ([]byte, error) {
	hash, err := r.blobAt(ctx, c, path)
	if err != nil {
		return nil, err
	}
	g, err := r.mirror(ctx)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	g.stdout = &content
	err = g.do(ctx, "cat-file", "blob", hash)
	return content.Bytes(), err
}

func (r *Repo) blobAt(ctx context.Context, c Commit, path string) (string, error) {
	entry, err := r.inMirror(ctx, "--literal-pathspecs", "ls-tree", "-z", string(c), "--", path)
	if fields := strings.Fields(entry); len(fields) > 2 && fields[1] == "blob" {
		return fields[2], nil
	}
	return "", cmp.Or(err, ErrNoFile)
}

// Hunk says that Removed lines of a file, from line From on, became Added lines. Where none was removed, From is the
// line before which the others were added.
type Hunk struct{ From, Removed, Added int }

// Edits lists how a file has changed from one commit to another. It returns ErrNoFile if either lacks it.
func (r *Repo) Edits(ctx context.Context, from, to Commit, path string) ([]Hunk, error) {
	before, err := r.blobAt(ctx, from, path)
	if err != nil {
		return nil, err
	}
	after, err := r.blobAt(ctx, to, path)
	if err != nil || before == after {
		return nil, err
	}
	patch, err := r.inMirror(ctx, "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=0", "--inter-hunk-context=0", before, after, "--")
	var edits []Hunk
	for _, header := range regexp.MustCompile(`(?m)^@@ -(\d+),?(\d*) \+\d+,?(\d*) @@`).FindAllStringSubmatch(patch, -1) {
		h := Hunk{From: hunkNumber(header[1]), Removed: hunkNumber(header[2]), Added: hunkNumber(header[3])}
		if h.Removed == 0 {
			h.From++ // git names the line after which they were added
		}
		edits = append(edits, h)
	}
	return edits, err
}

// hunkNumber reads a number of a hunk's header, where a count of one is left out.
func hunkNumber(digits string) int {
	n, _ := strconv.Atoi(cmp.Or(digits, "1"))
	return n
}

// DiffSince is the patch from an earlier version of a change to the span that holds it now. What the base has gained in
// between is left out. Where that conflicts with the earlier version, the patch shows the markers being resolved.
func (r *Repo) DiffSince(ctx context.Context, earlier Commit, now Span) (string, error) {
	start, err := r.Start(ctx, now)
	if err != nil {
		return "", err
	}
	merged, err := r.inMirror(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(earlier), string(start))
	tree, _, _ := strings.Cut(merged, "\x00")
	if tree == "" {
		return "", err
	}
	return r.patch(ctx, tree, string(now.Tip))
}
