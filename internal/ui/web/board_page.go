package web

import (
	"cmp"
	"net/http"

	"railyard/internal/rules/bead"
	"railyard/internal/yard/ops"
)

// boardShape is one of the ways in which the board shows beads.
type boardShape string

const (
	columnsShape boardShape = "columns"
	listShape    boardShape = "list"
	graphShape   boardShape = "graph"
)

type boardView struct {
	Shape   boardShape
	Parent  namedBead // the bead whose children alone are shown, if any
	Columns []ops.Column
	Counted int // set if the columns hold only this many of the matches
	Beads   []*bead.Bead
	Older   string // where the list's next page starts
	Graph   graph
}

func (s *server) boardView(r *http.Request) (v boardView, err error) {
	ctx := r.Context()
	f, err := searchOf(r)
	if err != nil {
		return v, err
	}
	narrowed := cmp.Or(f.Words, string(f.Status), string(f.Type), f.Parent) != ""
	if f.Parent != "" {
		parent, err := s.service.Bead(ctx, f.Parent)
		if err != nil {
			return v, err
		}
		v.Parent = namedBead{parent.ID, parent.Title}
	}
	v.Shape = boardShape(r.FormValue("view"))
	switch {
	case v.Shape == graphShape:
		f.Limit = min(f.Limit, pageRows)
		v.Beads, err = s.service.Graph(ctx, f)
		v.Graph = layOut(v.Beads)
	case v.Shape == columnsShape && narrowed:
		f.Limit = maxLimit
		v.Beads, err = s.service.Search(ctx, f)
		v.Columns = ops.InColumns(v.Beads, columnCards)
		if len(v.Beads) == f.Limit {
			v.Counted = f.Limit
		}
	case v.Shape == listShape || narrowed:
		v.Shape, f.ByFinish = listShape, f.Status.Finished()
		v.Beads, err = s.service.Search(ctx, f)
		if len(v.Beads) == f.Limit {
			v.Older = v.Beads[len(v.Beads)-1].ID
		}
	default:
		v.Shape = columnsShape
		v.Columns, err = s.board(r)
	}
	return v, err
}
