package repo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// encrypts goes by a filter's name, as in git-crypt, transcrypt, git-agecrypt and sops. Package guard knows the same names.
var encrypts = regexp.MustCompile(`(?i)crypt|sops|secret|vault|gpg|^age$`).MatchString

// surveyLife is how long a survey is kept. It spares the many workspaces that start from one commit a look of their own.
const surveyLife = 10 * time.Minute

// survey is what is known of one commit's filters.
type survey struct {
	Done       bool
	Filters    []string // named by its attribute files
	LFSFetched bool
}

func (r *Repo) surveyNote(c Commit) string { return r.note("surveys/" + string(c)) }

func (r *Repo) survey(ctx context.Context, c Commit) (survey, error) {
	if known := readJSON[survey](r.surveyNote(c)); known.Done {
		return known, nil
	}
	lines, err := r.inMirror(ctx, "grep", "-h", "--text", "--no-line-number", "--no-column", "--no-color", "-F", "-e", "filter=",
		string(c), "--", ":(glob)**/"+attributesFile)
	if err != nil && !exited(err, 1) {
		return survey{}, err
	}
	s := survey{Done: true, Filters: filtersIn(lines)}
	removeOlder(filepath.Dir(r.surveyNote(c)), surveyLife)
	return s, writeJSON(r.surveyNote(c), s)
}

// filtersIn lists the filters that the lines of an attribute file name.
func filtersIn(attributes string) (names []string) {
	for line := range strings.Lines(attributes) {
		words := strings.Fields(strings.TrimPrefix(line, "\ufeff"))
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		for _, word := range words[1:] {
			if name, ok := strings.CutPrefix(word, "filter="); ok && name != "" {
				names = addOnce(names, name)
			}
		}
	}
	return names
}

// missingFilters lists the filters that base names and the user's checkout lacks. Git works on without a filter that it
// does not know. So where that would publish secrets or leave pointers in the place of files, it is an error.
func (r *Repo) missingFilters(ctx context.Context, base Commit) (missing []string, err error) {
	v, err := r.view(ctx)
	if err != nil {
		return nil, err
	}
	s, err := r.survey(ctx, base)
	missing = slices.DeleteFunc(s.Filters, func(name string) bool { return slices.Contains(v.filters(), name) })
	for _, name := range missing {
		switch {
		case encrypts(name):
			return nil, fmt.Errorf("the repository encrypts files with the filter %q, which is not set up here, so new ones would be pushed in the clear; "+
				"set it up in your checkout, for instance with `git-crypt unlock`", name)
		case name == lfsFilter && r.hasFilesWith(ctx, base, name):
			return nil, fmt.Errorf("%s keeps files in Git LFS, which is not set up here; install git-lfs and run `git lfs install`", r)
		}
	}
	return missing, err
}

// hasFilesWith reports whether a filter may apply to any file of c. Templates for attribute files name Git LFS for many
// types that a repository never has.
func (r *Repo) hasFilesWith(ctx context.Context, c Commit, filter string) bool {
	dir, err := tempDir(r.path("tmp"), "attributes-")
	if err != nil {
		return true
	}
	defer os.RemoveAll(dir)
	g := inTree(dir, r.MirrorDir()).withEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if g.do(ctx, "read-tree", string(c)) != nil {
		return true
	}
	files, err := g.run(ctx, "ls-files", ":(attr:filter="+filter+")")
	return err != nil || files != ""
}

// Examine finds out whether the yard can check base out as the user's checkout does, with its filters and submodules.
// It returns an error if no agent should run, and otherwise what the user may want to know.
func (r *Repo) Examine(ctx context.Context, base Commit) (warnings []string, err error) {
	missing, err := r.missingFilters(ctx, base)
	if err != nil {
		return nil, err
	}
	for _, name := range missing {
		warnings = append(warnings, fmt.Sprintf(".gitattributes names the filter %q, which your git configuration lacks, so files are committed without it", name))
	}
	if trouble := readJSON[tags](r.note(tagsNote)).Trouble; trouble != "" {
		warnings = append(warnings, "the tags cannot be fetched, so workspaces and tests may lack some: "+trouble)
	}
	s, err := r.survey(ctx, base)
	if err != nil {
		return nil, err
	}
	_, noSubmodules := r.inMirror(ctx, "cat-file", "-e", string(base)+":"+modulesFile)
	if noSubmodules != nil && len(s.Filters) == len(missing) {
		return warnings, nil
	}
	_, release, err := r.borrowScratch(ctx, base)
	if err != nil {
		return nil, err
	}
	release()
	return warnings, nil
}

// Incomplete means that a commit points at content that cannot be had: a submodule's commit, or a file in Git LFS.
type Incomplete struct{ error }

func (e *Incomplete) Unwrap() error { return e.error }
