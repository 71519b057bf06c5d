package web

import (
	"cmp"
	"fmt"
	"slices"

	"railyard/internal/rules/bead"
)

// The measures of the dependency graph, in pixels.
const (
	nodeWidth, nodeHeight = 224, 56
	gapAcross, gapDown    = 56, 16
	graphMargin           = 4
)

// graph is a picture of beads, each to the right of those that block it.
type graph struct {
	Width, Height int
	Nodes         []*node
	Edges         []edge
	Unlinked      int // beads left out, as they neither block nor are blocked
}

type node struct {
	*bead.Bead
	X, Y     int
	blockers []*node
	layer    int // from 1; 0 until it is known
	linked   bool
}

type edge struct {
	Path string
	Met  bool // the blocker is finished
}

func layOut(beads []*bead.Bead) graph {
	nodes := linkedNodes(beads)
	g := graph{Nodes: nodes, Unlinked: len(beads) - len(nodes)}
	var layers [][]*node
	for _, n := range nodes {
		for len(layers) < n.depth() {
			layers = append(layers, nil)
		}
		layers[n.layer-1] = append(layers[n.layer-1], n)
	}
	for i, layer := range layers {
		g.place(layer, graphMargin+i*(nodeWidth+gapAcross))
	}
	return g
}

func linkedNodes(beads []*bead.Bead) []*node {
	nodes, byID := make([]*node, len(beads)), map[string]*node{}
	for i, b := range beads {
		nodes[i] = &node{Bead: b}
		byID[b.ID] = nodes[i]
	}
	for _, n := range nodes {
		for _, id := range n.BlockedBy {
			if blocker := byID[id]; blocker != nil {
				n.blockers, n.linked, blocker.linked = append(n.blockers, blocker), true, true
			}
		}
	}
	return slices.DeleteFunc(nodes, func(n *node) bool { return !n.linked })
}

// depth is the length of the longest chain of blockers that ends here.
func (n *node) depth() int {
	if n.layer == 0 {
		n.layer = 1
		for _, blocker := range n.blockers {
			n.layer = max(n.layer, blocker.depth()+1)
		}
	}
	return n.layer
}

// place puts each node as near as it can to the height of its blockers, which keeps edges from crossing.
func (g *graph) place(layer []*node, x int) {
	for _, n := range layer {
		for _, blocker := range n.blockers {
			n.Y += blocker.Y / len(n.blockers)
		}
	}
	slices.SortFunc(layer, func(a, b *node) int { return cmp.Or(a.Y-b.Y, cmp.Compare(a.Seq, b.Seq)) })
	free := graphMargin
	for _, n := range layer {
		n.X, n.Y = x, max(n.Y, free)
		free = n.Y + nodeHeight + gapDown
		g.Width, g.Height = x+nodeWidth+graphMargin, max(g.Height, n.Y+nodeHeight+graphMargin)
		for _, from := range n.blockers {
			x1, y1, y2 := from.X+nodeWidth, from.Y+nodeHeight/2, n.Y+nodeHeight/2
			bend := x - gapAcross/2
			g.Edges = append(g.Edges, edge{fmt.Sprintf("M%d %dH%dC%d %d %d %d %d %d", x1, y1, x-gapAcross, bend, y1, bend, y2, x-2, y2), from.Status.Finished()})
		}
	}
}
