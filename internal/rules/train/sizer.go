package train

const (
	// memory is how many clean trains it takes to forget a blame.
	memory = 2
	// unbounded is a size at which a ceiling no longer matters.
	unbounded = 1 << 16
)

// Sizer chooses how many beads a train takes. Long trains are cheapest while
// failures are rare, and short ones while they are frequent. The zero value
// allows the whole limit.
type Sizer struct {
	ceiling int // 0 is none
	wary    int // clean trains still needed to forget the last blame
}

// Size is the most beads that the next train should take: 1 to limit.
func (s Sizer) Size(limit int) int {
	if s.ceiling > 0 {
		limit = min(limit, s.ceiling)
	}
	return max(limit, 1)
}

// After returns the sizer once a train of size beads has ended. A blame soon
// after another halves the size, and every clean train doubles it.
func (s Sizer) After(blamed bool, size int) Sizer {
	if blamed {
		if s.wary > 0 {
			s.ceiling = max(size/2, 1)
		}
		s.wary = memory
		return s
	}
	s.wary = max(s.wary-1, 0)
	s.ceiling = min(s.ceiling*2, unbounded)
	return s
}
