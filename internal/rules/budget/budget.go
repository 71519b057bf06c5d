// Package budget is the arithmetic of limits, reservations, caps and prices. It does no I/O.
//
// A run reserves money and minutes before it starts, and asks for more when it has used them.
// So many runs at once cannot all spend the same last dollar.
package budget

import (
	"fmt"
	"math"
)

// Limits are the yard's limits on spending. 0 is no limit.
type Limits struct{ BeadUSD, DayUSD, DayMinutes float64 }

// Amounts below these are rounding errors.
const (
	roundingUSD     = 1e-6
	roundingMinutes = 0.001
)

// Tighter reports whether any dollar limit is lower than it was.
func (l Limits) Tighter(was Limits) bool {
	return orUnlimited(l.BeadUSD) < orUnlimited(was.BeadUSD) || orUnlimited(l.DayUSD) < orUnlimited(was.DayUSD)
}

// Daily reports whether there is any limit on a day.
func (l Limits) Daily() bool { return l.DayUSD > 0 || l.DayMinutes > 0 }

// BeadLeft is what a bead may still spend. It is +Inf without a limit, and 0 once the limit is used up.
func (l Limits) BeadLeft(spent float64) float64 {
	if left := orUnlimited(l.BeadUSD) - spent; left >= roundingUSD {
		return left
	}
	return 0
}

func orUnlimited(limit float64) float64 {
	if limit == 0 {
		return math.Inf(1)
	}
	return limit
}

// Spend is what one day's runs have used, and what those under way have reserved.
type Spend struct {
	USD, Minutes                 float64
	ReservedUSD, ReservedMinutes float64
}

// Exhausted names the daily limit that is used up, if one is.
func (s Spend) Exhausted(l Limits) string {
	switch {
	case l.DayUSD > 0 && l.DayUSD-s.USD < roundingUSD:
		return fmt.Sprintf("today's budget of $%.2f is spent; raise budget.day_usd or wait for midnight", l.DayUSD)
	case l.DayMinutes > 0 && l.DayMinutes-s.Minutes < roundingMinutes:
		return fmt.Sprintf("today's budget of %g agent minutes is spent; raise budget.day_minutes or wait for midnight", l.DayMinutes)
	}
	return ""
}
