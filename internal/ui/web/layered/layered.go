// Package layered draws a directed graph from left to right, in the manner of Sugiyama: it sorts the boxes into columns,
// gives each edge a lane of its own in every column that it skips, and orders the columns so that few edges cross.
// No edge passes behind a box.
package layered

import (
	"cmp"
	"slices"
)

// Measures are the sizes of a drawing's parts.
type Measures struct {
	BoxWidth, BoxHeight int
	GapAcross, GapDown  int
}

// Edge leads from one box to another, which are numbered from 0. Edges that have the same From and Kind share their lanes.
type Edge struct{ From, To, Kind int }

// Point is a place in a drawing.
type Point struct{ X, Y int }

// Stretch is the part of an edge that crosses one gap between columns. Unless it arrives at its box there, it goes on
// straight through the next column.
type Stretch struct {
	Edge       Edge // the first of those that share it
	Start, End Point
	Arrives    bool
}

// Drawing is a graph that has been laid out.
type Drawing struct {
	Width, Height int
	Boxes         []Point // their top left corners
	Stretches     []Stretch
}

// slot is a place in a column: a box, or a lane.
type slot struct {
	box         int // or lane
	column      int
	left, right []*slot // its neighbours in the adjacent columns
	middle      float64 // its rank while the columns are ordered, and then its height
}

const lane = -1

// link joins two slots in adjacent columns.
type link struct {
	from, to *slot
	edge     Edge
}

// Draw lays out a number of boxes. Parts that no edge connects lie below each other, in the order of their first boxes.
// An edge that would close a cycle is left out.
func Draw(boxes int, edges []Edge, m Measures) Drawing {
	slots := make([]*slot, boxes)
	for box, column := range columnsOf(boxes, edges) {
		slots[box] = &slot{box: box, column: column}
	}
	links := connect(slots, edges)
	d := Drawing{Boxes: make([]Point, boxes)}
	top := 0
	for _, part := range parts(slots) {
		part.order()
		d.Height = part.place(top, m)
		d.Width = max(d.Width, m.left(len(part)-1)+m.BoxWidth)
		top = d.Height + 2*m.GapDown
	}
	for box, s := range slots {
		d.Boxes[box] = Point{m.left(s.column), int(s.middle) - m.BoxHeight/2}
	}
	for _, l := range links {
		start, end := Point{m.left(l.from.column) + m.BoxWidth, int(l.from.middle)}, Point{m.left(l.to.column), int(l.to.middle)}
		d.Stretches = append(d.Stretches, Stretch{l.edge, start, end, l.to.box != lane})
	}
	return d
}

func (m Measures) left(column int) int { return column * (m.BoxWidth + m.GapAcross) }

// columnsOf puts each box right of all that lead to it. A box to which nothing leads then moves up to its nearest successor.
func columnsOf(boxes int, edges []Edge) []int {
	before, after := make([][]int, boxes), make([][]int, boxes)
	for _, e := range edges {
		before[e.To], after[e.From] = append(before[e.To], e.From), append(after[e.From], e.To)
	}
	columns, started, known := make([]int, boxes), make([]bool, boxes), make([]bool, boxes)
	var find func(box int)
	find = func(box int) {
		if started[box] {
			return
		}
		started[box] = true
		for _, earlier := range before[box] {
			find(earlier)
			if known[earlier] {
				columns[box] = max(columns[box], columns[earlier]+1)
			}
		}
		known[box] = true
	}
	for box := range boxes {
		find(box)
	}
	for box := range boxes {
		if len(before[box]) == 0 && len(after[box]) > 0 {
			columns[box] = columns[slices.MinFunc(after[box], func(a, b int) int { return columns[a] - columns[b] })] - 1
		}
	}
	return columns
}

// connect joins the boxes' slots, through lanes where they are not in adjacent columns.
func connect(boxes []*slot, edges []Edge) (links []link) {
	join := func(from, to *slot, e Edge) {
		from.right, to.left, links = append(from.right, to), append(to.left, from), append(links, link{from, to, e})
	}
	type bundle struct{ from, kind int }
	trails := map[bundle][]*slot{} // a box, and then its lanes
	for _, e := range edges {
		from, to, key := boxes[e.From], boxes[e.To], bundle{e.From, e.Kind}
		length := to.column - from.column
		if length < 1 {
			continue
		}
		trail := trails[key]
		if trail == nil {
			trail = []*slot{from}
		}
		for len(trail) < length {
			next := &slot{box: lane, column: from.column + len(trail)}
			join(trail[len(trail)-1], next, e)
			trail = append(trail, next)
		}
		join(trail[length-1], to, e)
		trails[key] = trail
	}
	return links
}

// part is the columns of some slots that are connected with each other.
type part [][]*slot

// parts walks depth first, which gives each column a first order in which a tree has no crossings.
func parts(boxes []*slot) (all []part) {
	seen := map[*slot]bool{}
	var gather func(part, *slot) part
	gather = func(p part, s *slot) part {
		if seen[s] {
			return p
		}
		seen[s] = true
		for len(p) <= s.column {
			p = append(p, nil)
		}
		s.middle, p[s.column] = float64(len(p[s.column])), append(p[s.column], s)
		for _, next := range slices.Concat(s.right, s.left) {
			p = gather(p, next)
		}
		return p
	}
	for _, s := range boxes {
		if !seen[s] {
			all = append(all, gather(nil, s))
		}
	}
	return all
}

// sweeps is how often the columns are gone through in each direction.
const sweeps = 4

// sweep visits the columns back and forth. wish is the average of a slot's neighbours in the column that was visited before.
func (p part) sweep(visit func(column []*slot, wish func(*slot) float64)) {
	for range sweeps {
		for _, column := range slices.Backward(p) {
			visit(column, func(s *slot) float64 { return s.average(s.right) })
		}
		for _, column := range p {
			visit(column, func(s *slot) float64 { return s.average(s.left) })
		}
	}
}

func (s *slot) average(neighbours []*slot) (sum float64) {
	if len(neighbours) == 0 {
		return s.middle
	}
	for _, n := range neighbours {
		sum += n.middle
	}
	return sum / float64(len(neighbours))
}

// order sorts each column by the ranks of its slots' neighbours, which untangles most crossings.
func (p part) order() {
	p.sweep(func(column []*slot, wish func(*slot) float64) {
		for _, s := range column {
			s.middle = wish(s)
		}
		slices.SortStableFunc(column, func(a, b *slot) int { return cmp.Compare(a.middle, b.middle) })
		for rank, s := range column {
			s.middle = float64(rank)
		}
	})
}
