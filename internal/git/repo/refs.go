package repo

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Builds ask git for more than files: for a version from the tags, or for the changes since origin/BASE.

const (
	tagRefs     = "refs/tags/"
	originRefs  = "refs/remotes/origin/"
	foreignRefs = "refs/railyard/foreign/" // what the mirror has fetched from other repositories, such as submodules

	tagsLife = time.Minute // how long a new tag on a repo that is reached over the network may go unnoticed

	tagsNote  = "tags.json"
	basesNote = "bases.json" // the branches that have served as the base, with the latest last
)

// note names one of the yard's notes about the mirror. They are kept inside it, so that they never outlive its objects.
func (r *Repo) note(name string) string { return filepath.Join(r.MirrorDir(), "railyard", name) }

// tags is the outcome of the last fetch of the repo's tags.
type tags struct {
	Stamp   string // changes when the tags may have changed
	Refs    string // as in a packed-refs file
	Trouble string
}

// syncTags brings the repo's tags into the mirror. A tag that cannot be fetched stops no work, and Examine reports it.
func (r *Repo) syncTags(ctx context.Context) error {
	local, err := r.locate(ctx)
	if err != nil {
		return err
	}
	now := tags{Stamp: time.Now().Truncate(tagsLife).UTC().String()}
	if local != nil {
		in := func(name string) uint64 { return fingerprint(filepath.Join(local.gitDir, name)) }
		now.Stamp = fmt.Sprint(in(tagRefs), in("packed-refs"), in("reftable"))
	}
	current := func() bool { return readJSON[tags](r.note(tagsNote)).Stamp == now.Stamp }
	if current() {
		return nil
	}
	defer hold(ctx, r.path("locks", "tags"), firstFetchWait)()
	if current() {
		return nil
	}
	if err := r.fetchFromRepo(ctx, "--prune", "+"+tagRefs+"*:"+tagRefs+"*"); err != nil {
		now.Trouble = err.Error()
	}
	now.Refs, err = r.inMirror(ctx, "for-each-ref", "--format=%(objectname) %(refname)", tagRefs)
	if err != nil {
		return err
	}
	return writeJSON(r.note(tagsNote), now)
}

func (r *Repo) bases() []string { return readJSON[[]string](r.note(basesNote)) }

func (r *Repo) noteBase(base string) error {
	bases := r.bases()
	if len(bases) > 0 && bases[len(bases)-1] == base {
		return nil
	}
	return writeJSON(r.note(basesNote), append(slices.DeleteFunc(bases, func(b string) bool { return b == base }), base))
}

func (r *Repo) lastBase() (string, Commit) {
	bases := r.bases()
	if len(bases) == 0 {
		return "", ""
	}
	return bases[len(bases)-1], r.mirrored(headRefs + bases[len(bases)-1])
}

// baseTips returns where the mirror last saw each branch that has served as the base.
func (r *Repo) baseTips() map[string]Commit {
	tips := map[string]Commit{}
	for _, base := range r.bases() {
		if tip := r.mirrored(headRefs + base); tip != "" {
			tips[base] = tip
		}
	}
	return tips
}

// packedRefs returns a packed-refs file with the repo's tags and origin/BASE, and with the other refs of an earlier one.
func (r *Repo) packedRefs(earlier string) string {
	refs := map[string]string{}
	for line := range strings.Lines(earlier + "\n" + readJSON[tags](r.note(tagsNote)).Refs) {
		if hash, ref, _ := strings.Cut(strings.TrimSpace(line), " "); isHash(hash) {
			refs[ref] = hash
		}
	}
	for base, tip := range r.baseTips() {
		refs[originRefs+base] = string(tip)
	}
	var packed strings.Builder
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		fmt.Fprintln(&packed, refs[ref], ref)
	}
	return packed.String()
}

// refFiles returns the files that give a new git folder the refs of a fresh clone.
func (r *Repo) refFiles() map[string]string {
	files := map[string]string{"packed-refs": r.packedRefs("")}
	if base, tip := r.lastBase(); tip != "" {
		files[headRefs+base] = string(tip) + "\n"
		files[originRefs+"HEAD"] = "ref: " + originRefs + base + "\n"
	}
	return files
}
