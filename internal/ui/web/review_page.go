package web

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Revised reports whether its change is in review again, with another commit than the person last saw.
func (v beadView) Revised() bool {
	return v.LastReview != "" && v.LastReview != v.Commit && v.Commit != "" && (v.Gate == bead.GateMerge || v.Gate == bead.GatePull)
}

// Reviewed is the document version or the commit that Approve and Reject apply to.
func (v beadView) Reviewed() string {
	if v.Gated.Kind != "" {
		return strconv.Itoa(v.Gated.Version)
	}
	return v.Commit
}

// IsUnread reports whether a message is one of the person's that no agent has been given.
func (v beadView) IsUnread(id string) bool {
	return slices.ContainsFunc(v.Unread, func(m store.Message) bool { return m.ID == id })
}

// DiffAddress is where its diff is read. It changes whenever the diff does, and is empty if there is none.
func (v beadView) DiffAddress() string {
	query := url.Values{"version": {diffVersion(v.Family)}}
	if query.Get("version") == "" {
		return ""
	}
	if v.Since {
		query.Set("since", sinceReview)
	}
	return "/beads/" + v.ID + "/diff?" + query.Encode()
}

// CommentsVersion changes whenever its comments or their places do.
func (v beadView) CommentsVersion() string {
	comments, _ := json.Marshal(v.Comments)
	return digest(append(comments, cmp.Or(v.MergeCommit, v.Commit)...))
}

// nextReview leads to the bead in review that follows one in the overview's order, or else to the first.
func (s *server) nextReview(w http.ResponseWriter, r *http.Request) {
	for _, after := range []string{r.FormValue("after"), ""} {
		next, err := s.service.Search(r.Context(), store.Search{Status: bead.Review, Before: after, Limit: 1})
		if err != nil {
			s.fail(w, r, err)
			return
		}
		if len(next) > 0 {
			http.Redirect(w, r, "/beads/"+next[0].ID, http.StatusSeeOther)
			return
		}
	}
	http.Redirect(w, r, "/board?status=review", http.StatusSeeOther)
}
