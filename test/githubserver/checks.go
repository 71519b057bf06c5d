package githubserver

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
)

// Check is a check run, or a commit status. Each run has a suite of its own, so a superseded one stays listed.
type Check struct {
	Name, Conclusion, Summary string
	Annotation                string
	Status                    bool
	// Log makes it a job of GitHub Actions. An Expired log is no longer served.
	Log     string
	Expired bool
	id      int64
}

// Settings are the repository's, and the token's.
type Settings struct {
	// Protection and Ruleset name the checks that each requires on every branch. Without a ruleset, the plan has none.
	Protection, Ruleset []string
	// FineGrained closes the Checks API to the token.
	FineGrained bool
}

// Set replaces the settings.
func (s *Server) Set(settings Settings) { s.locked(func() { s.settings = settings }) }

// Check reports a check on a commit, or on a branch's tip.
func (s *Server) Check(ref string, c Check) {
	s.locked(func() {
		s.lastID++
		c.id = s.lastID
		s.checks[s.commit(ref)] = append(s.checks[s.commit(ref)], c)
	})
}

func (s *Server) namedCheck(r *http.Request) Check {
	for _, checks := range s.checks {
		for _, c := range checks {
			if strconv.FormatInt(c.id, 10) == r.PathValue("id") {
				return c
			}
		}
	}
	return Check{}
}

func (s *Server) listCheckRuns(w http.ResponseWriter, r *http.Request) any {
	if s.settings.FineGrained {
		return refusal{http.StatusForbidden, "Resource not accessible by personal access token", nil}
	}
	var list []object
	for _, c := range s.checks[s.commit(r.PathValue("ref"))] {
		run := object{"id": c.id, "name": c.Name, "conclusion": c.Conclusion, "output": object{"summary": c.Summary, "annotations_count": min(len(c.Annotation), 1)}}
		if c.Log != "" {
			run["app"] = object{"slug": "github-actions"}
		}
		if !c.Status {
			list = append(list, run)
		}
	}
	return object{"total_count": len(list), "check_runs": s.page(w, r, list)}
}

func (s *Server) combinedStatus(w http.ResponseWriter, r *http.Request) any {
	var list []object
	for _, c := range s.checks[s.commit(r.PathValue("ref"))] {
		if c.Status {
			list = append(list, object{"context": c.Name, "state": c.Conclusion, "description": c.Summary})
		}
	}
	return object{"total_count": len(list), "statuses": s.page(w, r, list)}
}

func (s *Server) listAnnotations(_ http.ResponseWriter, r *http.Request) any {
	return []object{{"path": "README", "start_line": 1, "message": s.namedCheck(r).Annotation}}
}

// listWorkflowRuns gives each job a run of its own, with the job's id.
func (s *Server) listWorkflowRuns(w http.ResponseWriter, r *http.Request) any {
	var list []object
	for _, c := range s.checks[r.URL.Query().Get("head_sha")] {
		if c.Log != "" {
			list = append(list, object{"id": c.id})
		}
	}
	return object{"total_count": len(list), "workflow_runs": s.page(w, r, list)}
}

func (s *Server) listJobs(_ http.ResponseWriter, r *http.Request) any {
	c := s.namedCheck(r)
	return object{"total_count": 1, "jobs": []object{{"id": c.id, "name": c.Name, "conclusion": c.Conclusion}}}
}

func (s *Server) findLog(w http.ResponseWriter, r *http.Request) any {
	if s.namedCheck(r).Expired {
		return refusal{http.StatusGone, "Gone", nil}
	}
	w.Header().Set("Location", s.storage+"/"+r.PathValue("id"))
	return refusal{status: http.StatusFound}
}

// startStorage starts the other host from which logs are downloaded.
func (s *Server) startStorage() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{id}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			s.t.Error("the token was sent to the host of the logs")
		}
		s.locked(func() { fmt.Fprint(w, s.namedCheck(r).Log) })
	})
	storage := httptest.NewServer(mux)
	s.t.Cleanup(storage.Close)
	s.storage = storage.URL
}

func (s *Server) getBranch(_ http.ResponseWriter, r *http.Request) any {
	return object{
		"commit":     object{"sha": s.commit(r.PathValue("name"))},
		"protection": object{"required_status_checks": object{"contexts": s.settings.Protection}},
	}
}

func (s *Server) listRules(http.ResponseWriter, *http.Request) any {
	if s.settings.Ruleset == nil {
		return refusal{http.StatusForbidden, "Upgrade to GitHub Pro or make this repository public to enable this feature.", nil}
	}
	var required []object
	for _, name := range s.settings.Ruleset {
		required = append(required, object{"context": name})
	}
	return []object{{"type": "deletion"}, {"type": "required_status_checks", "parameters": object{"required_status_checks": required}}}
}
