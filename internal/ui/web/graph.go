package web

import (
	"fmt"

	"railyard/internal/rules/bead"
	"railyard/internal/ui/web/layered"
)

// graphMeasures are in pixels.
var graphMeasures = layered.Measures{BoxWidth: 224, BoxHeight: 56, GapAcross: 56, GapDown: 16}

// graph is a picture of beads, each to the right of those that it waits for: its blockers and its children.
type graph struct {
	Width, Height int
	Nodes         []node
	Edges         []edge
	Unlinked      bool // some beads are left out, as nothing links them to the others
}

type node struct {
	*bead.Bead
	layered.Point
}

// edge is a stretch of an arrow, from one column to the next.
type edge struct {
	Path    string
	Met     bool // the bead that it comes from is finished
	Child   bool // it leads from a child to its parent
	Arrives bool
}

// The kinds of arrow.
const (
	fromBlocker = iota
	fromChild
)

func layOut(beads []*bead.Bead) graph {
	beads = oldestFirst(beads)
	linked := linkedBeads(beads)
	drawing := layered.Draw(len(linked), arrowsAmong(linked), graphMeasures)
	g := graph{Width: drawing.Width, Height: drawing.Height, Unlinked: len(linked) < len(beads)}
	for i, at := range drawing.Boxes {
		g.Nodes = append(g.Nodes, node{linked[i], at})
	}
	for _, s := range drawing.Stretches {
		bend := (s.Start.X + s.End.X) / 2
		path := fmt.Sprintf("M%d %dC%d %d %d %d %d %d", s.Start.X, s.Start.Y, bend, s.Start.Y, bend, s.End.Y, s.End.X-8, s.End.Y)
		if s.Arrives {
			path += "h7"
		} else {
			path += fmt.Sprint("h", 8+graphMeasures.BoxWidth)
		}
		g.Edges = append(g.Edges, edge{path, linked[s.Edge.From].Status.Finished(), s.Edge.Kind == fromChild, s.Arrives})
	}
	return g
}

func linkedBeads(beads []*bead.Bead) (linked []*bead.Bead) {
	hasArrow := map[int]bool{}
	for _, a := range arrowsAmong(beads) {
		hasArrow[a.From], hasArrow[a.To] = true, true
	}
	for i, b := range beads {
		if hasArrow[i] {
			linked = append(linked, b)
		}
	}
	return linked
}

// arrowsAmong numbers beads by their place in the list.
func arrowsAmong(beads []*bead.Bead) (arrows []layered.Edge) {
	place := map[string]int{}
	for i, b := range beads {
		place[b.ID] = i
	}
	for i, b := range beads {
		for _, id := range b.BlockedBy {
			if blocker, listed := place[id]; listed {
				arrows = append(arrows, layered.Edge{From: blocker, To: i, Kind: fromBlocker})
			}
		}
		if parent, listed := place[b.Parent]; listed {
			arrows = append(arrows, layered.Edge{From: i, To: parent, Kind: fromChild})
		}
	}
	return arrows
}
