package web

import (
	"fmt"
	"net/http"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// paper is one entry in a bead's tree of documents: all versions of a document, or of one writer's scratchpad.
type paper struct {
	Name     string
	Versions []store.Document // oldest first; none where it only holds others
	Under    []*paper
}

// Latest is the version that its entry opens.
func (p *paper) Latest() store.Document { return p.Versions[len(p.Versions)-1] }

const plannersPad = "Planner's scratchpad"

func paperName(d store.Document) string {
	switch {
	case d.Kind == workflow.QADoc:
		return "QA report"
	case d.Kind != workflow.Scratchpad:
		return capital(string(d.Kind))
	case isExecutorsPad(d):
		return fmt.Sprint("Executor, iteration ", d.Iteration)
	}
	return capital(d.Author) + "'s scratchpad"
}

func isExecutorsPad(d store.Document) bool {
	return d.Kind == workflow.Scratchpad && d.Author == workflow.RoleOf(bead.Implement)
}

// Tree sorts the documents by kind, with each executor's scratchpad under the planner's.
func (v beadView) Tree() (tree []*paper) {
	find := func(among *[]*paper, name string) *paper {
		if i := slices.IndexFunc(*among, func(p *paper) bool { return p.Name == name }); i >= 0 {
			return (*among)[i]
		}
		*among = append(*among, &paper{Name: name})
		return (*among)[len(*among)-1]
	}
	byKind := func(a, b store.Document) int {
		return slices.Index(workflow.Kinds, a.Kind) - slices.Index(workflow.Kinds, b.Kind)
	}
	for _, d := range slices.SortedStableFunc(slices.Values(v.Documents), byKind) {
		among := &tree
		if isExecutorsPad(d) {
			among = &find(&tree, plannersPad).Under
		}
		p := find(among, paperName(d))
		p.Versions = append(p.Versions, d)
	}
	return tree
}

// documentView is one version of a paper, beside the others.
type documentView struct {
	store.Document
	Name     string
	Versions []store.Document
}

func (s *server) documentView(r *http.Request) (v documentView, err error) {
	v.Document, err = s.document(r)
	if err != nil {
		return v, err
	}
	all, err := ops.DocList.Call(r.Context(), s.client, v.Bead)
	v.Name = paperName(v.Document)
	v.Versions = slices.DeleteFunc(all, func(d store.Document) bool { return paperName(d) != v.Name })
	return v, err
}
