package source

import (
	"slices"

	"railyard/internal/rules/bead"
)

// Version is an item as it was last applied to its bead. An import changes only
// what the origin has changed since, so that edits made in the yard survive it.
type Version struct {
	Title       string        `json:"title"` // the texts are digests
	Description string        `json:"description,omitzero"`
	Acceptance  string        `json:"acceptance,omitzero"`
	DesignNotes string        `json:"design_notes,omitzero"`
	Type        bead.Type     `json:"type,omitzero"`
	Priority    int           `json:"priority,omitzero"`
	Track       string        `json:"track,omitzero"`
	Workflow    bead.Workflow `json:"workflow,omitzero"`
	Status      bead.Status   `json:"status,omitzero"`
	Parent      string        `json:"parent,omitzero"` // the links are bead ids
	BlockedBy   []string      `json:"blocked_by,omitzero"`
	RelatesTo   []string      `json:"relates_to,omitzero"`
}

// VersionOf describes a spec but for its links.
func VersionOf(spec bead.Spec) Version {
	v := Version{
		Title: Digest(spec.Title), Description: Digest(spec.Description), Acceptance: Digest(spec.Acceptance), DesignNotes: Digest(spec.DesignNotes),
		Type: bead.Task, Priority: bead.DefaultPriority, Track: spec.Track, Workflow: spec.Workflow, Status: bead.Open,
	}
	if spec.Type != "" {
		v.Type = spec.Type
	}
	if spec.Priority != nil {
		v.Priority = *spec.Priority
	}
	if spec.Status == bead.Draft || spec.Status == bead.Blocked || spec.Status.Finished() {
		v.Status = spec.Status
	}
	return v
}

// VersionAgainst describes a bead as it is, for an item of the yard's own export to be compared with.
// That may be old, so it reopens no finished bead.
func VersionAgainst(b *bead.Bead, item bead.Spec) Version {
	v := VersionOf(b.Spec())
	if b.Status.Finished() {
		v.Status = VersionOf(item).Status
	}
	v.Parent, v.BlockedBy, v.RelatesTo = b.Parent, slices.Sorted(slices.Values(b.BlockedBy)), slices.Sorted(slices.Values(b.RelatesTo))
	return v
}

// Rewords reports whether v tells an agent anything else than old did.
func (v Version) Rewords(old Version) bool {
	return v.Title != old.Title || v.Description != old.Description || v.Acceptance != old.Acceptance || v.DesignNotes != old.DesignNotes
}

// NextStatus is where a bead that nobody works on goes when its item changes from old to v.
func (v Version) NextStatus(old Version, b *bead.Bead) bead.Status {
	asImported := b.Status == old.Status || b.Status.Waiting() && old.Status == bead.Open
	switch {
	case v.Status == bead.Draft && v.Rewords(old):
		// Whoever published the draft has not read these words.
		return bead.Draft
	case v.Status == old.Status, v.Status.Finished() && b.OpenChildren > 0:
		return b.Status
	case v.Status == bead.Done && b.Commit != "":
		return bead.Cancelled // done would say that its commit has landed
	case v.Status.Finished(), asImported:
		return v.Status
	}
	return b.Status
}

// Reopens reports whether an item that finished its bead is unfinished again.
func (v Version) Reopens(old Version, b *bead.Bead) bool {
	return old.Status.Finished() && !v.Status.Finished() && b.Status == old.Status && b.MergeCommit == ""
}
