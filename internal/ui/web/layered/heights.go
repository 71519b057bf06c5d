package layered

import "math"

// place gives each slot a height from top on, and returns where the part ends.
func (p part) place(top int, m Measures) (bottom int) {
	p.sweep(m.settle)
	highest := math.Inf(1)
	for _, column := range p {
		if len(column) > 0 {
			highest = min(highest, column[0].middle-m.height(column[0])/2)
		}
	}
	for _, column := range p {
		for _, s := range column {
			s.middle = math.Round(s.middle - highest + float64(top))
			bottom = max(bottom, int(s.middle+m.height(s)/2))
		}
	}
	return bottom
}

func (m Measures) height(s *slot) float64 {
	if s.box == lane {
		return 0
	}
	return float64(m.BoxHeight)
}

// settle moves a column's slots as near to their wishes as their order and spacing allow. Slots that would overlap are
// pooled into a block, which takes the average of their wishes.
func (m Measures) settle(column []*slot, wish func(*slot) float64) {
	type block struct {
		slots int
		shift float64 // from where the slots would be in a column without slack
	}
	var blocks []block
	packed := make([]float64, len(column))
	for i, s := range column {
		if i > 0 {
			packed[i] = packed[i-1] + (m.height(column[i-1])+m.height(s))/2 + float64(m.GapDown)
		}
		b := block{1, wish(s) - packed[i]}
		for len(blocks) > 0 && blocks[len(blocks)-1].shift > b.shift {
			above := blocks[len(blocks)-1]
			blocks = blocks[:len(blocks)-1]
			slots := above.slots + b.slots
			b = block{slots, (above.shift*float64(above.slots) + b.shift*float64(b.slots)) / float64(slots)}
		}
		blocks = append(blocks, b)
	}
	i := 0
	for _, b := range blocks {
		for range b.slots {
			column[i].middle = packed[i] + b.shift
			i++
		}
	}
}
