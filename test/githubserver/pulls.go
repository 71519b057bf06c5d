package githubserver

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

// Review is a review of a pull request.
type Review struct {
	Author, State, Body string
	Lines               []string // comments on README, from its first line on
	id                  int64
}

// Review adds a review.
func (s *Server) Review(number int, r Review) {
	s.Edit(number, func(i *Issue) {
		s.lastID++
		r.id = s.lastID
		i.Reviews = append(i.Reviews, r)
	})
}

// Pulls lists the pull requests of a branch.
func (s *Server) Pulls(branch string) (pulls []Issue) {
	s.locked(func() {
		for _, i := range s.issues {
			if i.Branch == branch {
				pulls = append(pulls, *i)
			}
		}
	})
	return pulls
}

// Method is one of GitHub's ways to merge.
type Method string

// The methods.
const (
	MergeCommit Method = "merge"
	Squash      Method = "squash"
	Rebase      Method = "rebase"
)

// Merge merges a pull request into its base, and returns the base's new tip.
func (s *Server) Merge(number int, how Method) (tip string) {
	s.Edit(number, func(i *Issue) {
		head := s.commit(i.Branch)
		tip = s.commit(i.Base)
		switch how {
		case MergeCommit:
			tip = s.git("commit-tree", "-m", i.Title, "-p", tip, "-p", head, s.git("merge-tree", "--write-tree", tip, head))
		case Squash:
			tip = s.git("commit-tree", "-m", i.Title, "-p", tip, s.git("merge-tree", "--write-tree", tip, head))
		case Rebase:
			for commit := range strings.FieldsSeq(s.git("rev-list", "--reverse", "--no-merges", tip+".."+head)) {
				author := strings.Split(s.git("log", "-1", "--format=GIT_AUTHOR_EMAIL=%ae%nGIT_AUTHOR_DATE=%aI", commit), "\n")
				tip = s.gitWith(author, "commit-tree", "-m", s.git("log", "-1", "--format=%B", commit), "-p", tip, s.git("merge-tree", "--write-tree", tip, commit))
			}
		}
		require.NotEmpty(s.t, tip, "#%d does not merge", number)
		s.git("update-ref", "refs/heads/"+i.Base, tip)
		i.Closed, i.Head, i.MergeCommit = true, head, tip
	})
	return tip
}

func (s *Server) pullJSON(r *http.Request, i *Issue) object {
	home := object{"full_name": Repo}
	o := object{
		"number": i.Number, "state": i.state(), "html_url": fmt.Sprintf("%s/%s/pull/%d", s.URL, Repo, i.Number),
		"head": object{"ref": i.Branch, "sha": cmp.Or(i.Head, s.commit(i.Branch)), "repo": home}, "base": object{"ref": i.Base, "repo": home},
		"merge_commit_sha": cmp.Or(i.MergeCommit, strings.Repeat("f", 40)),
	}
	if r.Header.Get("X-GitHub-Api-Version") != "2022-11-28" {
		delete(o, "merge_commit_sha") // as in the API's version 2026-03-10
	}
	if i.MergeCommit != "" {
		o["merged_at"] = "2030-01-01T00:00:00Z"
	}
	if i.Conflicts {
		o["mergeable_state"] = "dirty"
	}
	return o
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) any {
	var list []object
	for _, i := range slices.Backward(s.issues) {
		if i.Branch != "" && i.listed(r) && slices.Contains([]string{"", "acme:" + i.Branch}, r.URL.Query().Get("head")) {
			list = append(list, s.pullJSON(r, i))
		}
	}
	return s.page(w, r, list)
}

// addPull would open a second pull request for a branch, so that tests can see one being asked for.
func (s *Server) addPull(_ http.ResponseWriter, r *http.Request) any {
	in := s.read(r)
	if s.commit(in.Head) == "" {
		return refusal{http.StatusUnprocessableEntity, "Validation Failed", []object{{"field": "head", "code": "invalid"}}}
	}
	i := &Issue{Title: in.Title, Body: in.Body, Branch: in.Head, Base: in.Base}
	s.add(i)
	return s.pullJSON(r, i)
}

func (s *Server) getPull(_ http.ResponseWriter, r *http.Request) any {
	if i := s.named(r); i != nil {
		return s.pullJSON(r, i)
	}
	return notFound
}

func (s *Server) editPull(w http.ResponseWriter, r *http.Request) any {
	s.named(r).Closed = s.read(r).State == "closed"
	return s.getPull(w, r)
}

func (s *Server) listReviews(w http.ResponseWriter, r *http.Request) any {
	var list []object
	for _, review := range s.named(r).Reviews {
		list = append(list, object{"id": review.id, "user": object{"login": review.Author}, "state": review.State, "body": review.Body})
	}
	return s.page(w, r, list)
}

func (s *Server) listLineComments(w http.ResponseWriter, r *http.Request) any {
	var list []object
	for _, review := range s.named(r).Reviews {
		for n, body := range review.Lines {
			list = append(list, object{"pull_request_review_id": review.id, "user": object{"login": review.Author}, "path": "README", "line": n + 1, "body": body})
		}
	}
	return s.page(w, r, list)
}
