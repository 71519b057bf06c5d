package budget

import "math"

// Runs reserve in portions, so that one cannot keep all others waiting.
const (
	// LeastUSD is the smallest portion. A smaller cap would end most runs after a request or two.
	LeastUSD     = 1.0
	mostUSD      = 5.0 // a larger portion would leave nothing for engines that come later
	sliceMinutes = 1.0
)

// Day is one day's budget as it stands.
type Day struct {
	Limits
	Spend
	Engines int // that share it
}

func (d Day) leftUSD() float64 { return d.DayUSD - d.USD }
func (d Day) freeUSD() float64 { return d.leftUSD() - d.ReservedUSD }
func (d Day) sharers() float64 { return float64(max(d.Engines, 1)) }

// shareUSD is one engine's part of what is left. One more part is kept for the planner and the supervisor.
func (d Day) shareUSD(least float64) float64 {
	return min(max(min(d.leftUSD()/(d.sharers()+1), mostUSD), least), d.leftUSD())
}

// Grant is time for a run. Spare is how much longer it may go on if the database is away when it asks again.
type Grant struct{ Minutes, Spare float64 }

// NextSlice is the time that a run may reserve now. It is zero if none is free.
func (d Day) NextSlice() Grant {
	free := d.DayMinutes - d.Minutes - d.ReservedMinutes
	if free < roundingMinutes {
		return Grant{}
	}
	slice := min(free, sliceMinutes)
	return Grant{slice, (free - slice) / d.sharers()}
}

// Reservation is what a run starts with. Zero is no limit.
type Reservation struct {
	USD float64
	Grant
}

// Reserve returns the reservation for a new run, which needs at least least dollars and whose bead has
// beadLeft. It returns false if the runs under way have reserved too much of what is left.
func (d Day) Reserve(least, beadLeft float64) (r Reservation, ok bool) {
	if !math.IsInf(beadLeft, 1) {
		r.USD = beadLeft
	}
	if d.DayUSD > 0 {
		share := min(d.shareUSD(least), beadLeft)
		// Each run may overshoot its cap, so the last small amount goes to one run alone.
		if d.freeUSD() < max(min(share, least)-roundingUSD, roundingUSD) {
			return Reservation{}, false
		}
		r.USD = min(share, d.freeUSD())
	}
	if d.DayMinutes > 0 {
		r.Grant = d.NextSlice()
		return r, r.Minutes > 0
	}
	return r, true
}

// Cap is how much a run may have used before it asks again. It is +Inf without a limit, and what the run has used if there is no more.
type Cap struct {
	USD float64
	// Wait means that there is no more only because others have reserved it, and they may not use it all.
	Wait bool
}

// TopUp describes a run that asks for more money.
type TopUp struct {
	Used, Reserved float64
	BeadLeft       float64 // what its bead's other runs have left for it
	OthersUsed     float64 // by the day's other runs, those under way included
}

// NextCap is what the run has used plus another share, as far as the budgets allow.
func (d Day) NextCap(run TopUp) Cap {
	limit := run.BeadLeft
	if limit < run.Used+roundingUSD {
		return Cap{USD: run.Used}
	}
	if d.DayUSD > 0 {
		limit = min(limit, run.Used+d.shareUSD(LeastUSD), run.Reserved+d.freeUSD())
	}
	if limit < run.Used+roundingUSD {
		return Cap{USD: run.Used, Wait: d.DayUSD-run.OthersUsed-run.Used >= roundingUSD}
	}
	return Cap{USD: limit}
}
