package githubserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Issue is an issue, or with a Branch a pull request: the two share their numbers.
type Issue struct {
	Number      int
	Title, Body string
	Author      string // default Writer
	Association string // default NONE, as for someone whose membership is private
	Labels      []string
	Closed      bool
	StateReason string
	Comments    []string

	Branch, Base string
	Head         string // set once it is closed; set earlier, it plays a head that lags
	Conflicts    bool
	MergeCommit  string
	Reviews      []Review
}

// Add opens an issue and returns its number.
func (s *Server) Add(issue Issue) (number int) {
	s.locked(func() { number = s.add(&issue) })
	return number
}

func (s *Server) add(issue *Issue) int {
	s.issues = append(s.issues, issue)
	issue.Number = len(s.issues)
	return issue.Number
}

// Edit changes an issue or a pull request.
func (s *Server) Edit(number int, change func(*Issue)) {
	s.locked(func() { change(s.issues[number-1]) })
}

// Issue returns an issue or a pull request as it is now.
func (s *Server) Issue(number int) (issue Issue) {
	s.Edit(number, func(i *Issue) { issue = *i })
	return issue
}

func (s *Server) named(r *http.Request) *Issue {
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil || n < 1 || n > len(s.issues) {
		return nil
	}
	return s.issues[n-1]
}

func (i *Issue) state() string {
	if i.Closed {
		return "closed"
	}
	return "open"
}

// listed applies a list's `state`, whose default is open.
func (i *Issue) listed(r *http.Request) bool {
	state := cmp.Or(r.URL.Query().Get("state"), "open")
	return state == "all" || state == i.state()
}

func (s *Server) issueJSON(i *Issue) object {
	labels := []object{}
	for _, name := range i.Labels {
		labels = append(labels, object{"name": name})
	}
	o := object{
		"id": 1000 + i.Number, "number": i.Number, "title": i.Title, "body": i.Body, "labels": labels, "state": i.state(), "state_reason": i.StateReason,
		"user": object{"login": cmp.Or(i.Author, Writer)}, "author_association": cmp.Or(i.Association, "NONE"),
		"html_url": fmt.Sprintf("%s/%s/issues/%d", s.URL, Repo, i.Number),
	}
	if i.Branch != "" {
		o["pull_request"] = object{"url": s.URL}
	}
	return o
}

func (s *Server) listIssues(w http.ResponseWriter, r *http.Request) any {
	wanted := strings.FieldsFunc(r.URL.Query().Get("labels"), func(r rune) bool { return r == ',' })
	var list []object
	for _, i := range s.issues {
		if i.listed(r) && !slices.ContainsFunc(wanted, func(label string) bool { return !slices.Contains(i.Labels, label) }) {
			list = append(list, s.issueJSON(i))
		}
	}
	return s.page(w, r, list)
}

func (s *Server) getIssue(_ http.ResponseWriter, r *http.Request) any {
	if i := s.named(r); i != nil {
		return s.issueJSON(i)
	}
	return notFound
}

// written holds the fields of every request that writes.
type written struct {
	Title, Body, State, Head, Base string
	StateReason                    string `json:"state_reason"`
}

func (s *Server) read(r *http.Request) (in written) {
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		s.t.Errorf("%s %s: %v", r.Method, r.URL, err)
	}
	return in
}

func (s *Server) editIssue(w http.ResponseWriter, r *http.Request) any {
	i, in := s.named(r), s.read(r)
	i.Closed, i.StateReason = in.State == "closed", in.StateReason
	return s.getIssue(w, r)
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request) any {
	var list []object
	for _, body := range s.named(r).Comments {
		list = append(list, object{"body": body})
	}
	return s.page(w, r, list)
}

func (s *Server) addComment(_ http.ResponseWriter, r *http.Request) any {
	i, in := s.named(r), s.read(r)
	i.Comments = append(i.Comments, in.Body)
	return object{"body": in.Body}
}

func (s *Server) permission(_ http.ResponseWriter, r *http.Request) any {
	switch user := r.PathValue("user"); {
	case user == Writer:
		return object{"permission": "write"}
	case strings.HasSuffix(user, "[bot]"):
		return notFound
	}
	return object{"permission": "read"}
}

func (s *Server) getCommit(_ http.ResponseWriter, r *http.Request) any {
	if commit := s.commit(r.PathValue("ref")); commit != "" {
		return commit
	}
	return refusal{http.StatusUnprocessableEntity, "No commit found for SHA", nil}
}
