package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

// How much of a diff is sent at once, in lines. A long line counts as several.
const (
	diffLines    = 5000 // with the page
	longFile     = 500  // a longer file is folded
	unfoldLines  = 2000 // each time that more of a file is asked for
	bytesPerLine = 200
)

// sinceReview is the value of `since` that asks only for what has changed since the last review.
const sinceReview = "review"

var errDiffReplaced = errors.New("the change has been replaced since this page was shown; the page follows in a moment")

// diffVersion changes whenever the diff of a family's first bead does.
func diffVersion(family []*bead.Bead) string {
	var facts []byte
	for _, b := range family {
		if b.Commit != "" {
			facts = fmt.Appendln(facts, b.ID, b.Commit, b.MergeCommit, b.Status == bead.Cancelled)
		}
	}
	if facts == nil {
		return ""
	}
	return digest(facts)
}

// diffSection is the files that one bead has changed.
type diffSection struct {
	*bead.Bead
	Own   bool // it is the page's bead, and not one below it
	Files []diffFile
}

// Commentable says whether to offer comments on its lines.
func (s diffSection) Commentable() bool { return s.Own && s.Status != bead.Cancelled }

// Shown is the commit in which its new lines are counted.
func (s diffSection) Shown() string { return cmp.Or(s.MergeCommit, s.Commit) }

// diffFile is a file of a diff, with some of its lines.
type diffFile struct {
	*patchFile
	Shown []patchLine
	Left  int    // the lines that follow those
	Rest  string // the address of the next of them
}

type diffView struct {
	Since    bool
	Sections []diffSection
}

// wholeDiff reads a bead's diff, if it still has the version that the request names.
func (s *server) wholeDiff(r *http.Request) (v diffView, err error) {
	ctx, id := r.Context(), r.PathValue("id")
	patches, err := s.patches(r)
	if err != nil {
		return v, err
	}
	family, err := s.service.Family(ctx, id)
	if err != nil {
		return v, err
	}
	if shown := r.FormValue("version"); shown != "" && shown != diffVersion(family) {
		return v, errDiffReplaced
	}
	v.Since = r.FormValue("since") != ""
	for _, patch := range patches {
		files, err := parsePatch(patch.Text)
		if err != nil {
			return v, err
		}
		section := diffSection{Bead: patch.Bead, Own: patch.Own}
		for _, f := range files {
			section.Files = append(section.Files, diffFile{patchFile: f})
		}
		if len(files) > 0 {
			v.Sections = append(v.Sections, section)
		}
	}
	return v, nil
}

func (s *server) patches(r *http.Request) ([]ops.Patch, error) {
	if r.FormValue("since") == "" {
		return s.service.Patches(r.Context(), r.PathValue("id"))
	}
	c, err := s.diff(r)
	if err != nil {
		return nil, err
	}
	b, err := s.service.Bead(r.Context(), r.PathValue("id"))
	return []ops.Patch{{Bead: b, Text: c.Patch, Own: true}}, err
}

// diffView lists every file. One that is generated or long, or for which there is no more room, comes without its lines.
func (s *server) diffView(r *http.Request) (diffView, error) {
	v, err := s.wholeDiff(r)
	room := diffLines
	for _, section := range v.Sections {
		for i := range section.Files {
			f := &section.Files[i]
			lines, size := fitting(f.Lines, min(room, longFile))
			if f.Generated || lines < len(f.Lines) {
				lines, size = 0, 0
			}
			f.show(r, 0, lines)
			room -= size
		}
	}
	return v, err
}

// diffLinesView reads on in one file of a diff.
func (s *server) diffLinesView(r *http.Request) (diffFile, error) {
	from, err := number("from", r.FormValue("from"), 0)
	if err != nil {
		return diffFile{}, err
	}
	v, err := s.wholeDiff(r)
	for _, section := range v.Sections {
		if i := slices.IndexFunc(section.Files, func(f diffFile) bool { return f.Digest == r.PathValue("file") }); i >= 0 {
			f := section.Files[i]
			first := int(min(from, int64(len(f.Lines))))
			lines, _ := fitting(f.Lines[first:], unfoldLines)
			f.show(r, first, first+lines)
			return f, nil
		}
	}
	return diffFile{}, cmp.Or(err, errDiffReplaced)
}

// fitting counts the first lines that fit into some room, and the room that they take.
func fitting(lines []patchLine, room int) (n, size int) {
	for _, l := range lines {
		needed := 1 + min(len(l.Text), longestVisible)/bytesPerLine
		if size+needed > room {
			break
		}
		n, size = n+1, size+needed
	}
	return n, size
}

func (f *diffFile) show(r *http.Request, from, to int) {
	f.Shown, f.Left = f.Lines[from:to], len(f.Lines)-to
	query := url.Values{"from": {strconv.Itoa(to)}, "since": {r.FormValue("since")}, "version": {r.FormValue("version")}}
	f.Rest = fmt.Sprintf("/beads/%s/diff/%s?%s", url.PathEscape(r.PathValue("id")), f.Digest, query.Encode())
}
