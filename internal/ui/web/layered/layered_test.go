package layered

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var measures = Measures{BoxWidth: 100, BoxHeight: 40, GapAcross: 30, GapDown: 10}

// traced follows the lines of a drawing as an eye would, and lists which box each one leads to.
func traced(d Drawing) (edges []Edge) {
	var follow func(from int, at Point)
	follow = func(from int, at Point) {
		for _, s := range d.Stretches {
			switch {
			case s.Start != at:
			case s.Arrives:
				edges = append(edges, Edge{From: from, To: slices.Index(d.Boxes, Point{s.End.X, s.End.Y - measures.BoxHeight/2})})
			default:
				follow(from, Point{s.End.X + measures.BoxWidth, s.End.Y})
			}
		}
	}
	for box, at := range d.Boxes {
		follow(box, Point{at.X + measures.BoxWidth, at.Y + measures.BoxHeight/2})
	}
	return edges
}

func TestADrawingShowsExactlyItsEdgesAndNothingOverlaps(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		order := random.Perm(2 + random.IntN(25))
		var edges []Edge
		for range random.IntN(2 * len(order)) {
			later := 1 + random.IntN(len(order)-1)
			if e := (Edge{From: order[random.IntN(later)], To: order[later]}); !slices.Contains(edges, e) {
				edges = append(edges, e)
			}
		}
		d := Draw(len(order), edges, measures)
		require.ElementsMatch(t, edges, traced(d), "seed %d", seed)

		var taken []image.Rectangle
		for _, at := range d.Boxes {
			taken = append(taken, image.Rect(at.X, at.Y, at.X+measures.BoxWidth, at.Y+measures.BoxHeight))
			require.True(t, taken[len(taken)-1].In(image.Rect(0, 0, d.Width, d.Height)), "seed %d", seed)
		}
		for _, s := range d.Stretches {
			require.Equal(t, measures.GapAcross, s.End.X-s.Start.X, "seed %d", seed)
			if !s.Arrives {
				taken = append(taken, image.Rect(s.End.X, s.End.Y-3, s.End.X+measures.BoxWidth, s.End.Y+3))
			}
		}
		for i, r := range taken {
			require.False(t, slices.ContainsFunc(taken[:i], r.Overlaps), "seed %d", seed)
		}
	}
}

func TestChainsRunStraightAndDoNotCross(t *testing.T) {
	// Two chains that end in box 6, and a box that only box 6 follows.
	d := Draw(8, []Edge{{0, 3, 0}, {1, 2, 0}, {2, 5, 0}, {3, 4, 0}, {4, 6, 0}, {5, 6, 0}, {7, 6, 0}}, measures)
	require.Equal(t, d.Boxes[0].Y, d.Boxes[3].Y)
	require.Equal(t, d.Boxes[1].Y, d.Boxes[2].Y)
	require.Equal(t, d.Boxes[0].Y < d.Boxes[1].Y, d.Boxes[4].Y < d.Boxes[5].Y)
	require.Equal(t, d.Boxes[4].X, d.Boxes[7].X)
}

func TestAnEdgeThatClosesACycleIsLeftOut(t *testing.T) {
	require.Len(t, traced(Draw(3, []Edge{{0, 1, 0}, {1, 2, 0}, {2, 0, 0}}, measures)), 2)
}
