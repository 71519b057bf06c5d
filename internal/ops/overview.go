package ops

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"railyard/internal/bead"
	"railyard/internal/store"
)

// How much an overview holds.
const (
	overviewBeads  = 20
	overviewDays   = 14
	overviewEvents = 12
)

// Overview is what needs a person, what is landing, and how the last days went.
type Overview struct {
	Review  []*bead.Bead  `json:"review"`
	Blocked []*bead.Bead  `json:"blocked"`
	Queue   QueueView     `json:"queue"`
	Days    []Day         `json:"days"`
	Events  []store.Event `json:"events"`
}

// Day is what landed and was spent on one local date.
type Day struct {
	Date     string  `json:"date"`
	Landings int     `json:"landings"`
	CostUSD  float64 `json:"cost_usd"`
}

// Overview reads the newest of the beads that wait for a person, the merge queue, two weeks' figures and the last events.
func (d *Desk) Overview(ctx context.Context) (o Overview, err error) {
	var reads errgroup.Group
	reads.Go(func() (err error) {
		o.Review, err = d.Store.Search(ctx, store.Search{Status: bead.Review, Limit: overviewBeads})
		return err
	})
	reads.Go(func() (err error) {
		o.Blocked, err = d.Store.Search(ctx, store.Search{Status: bead.Blocked, Limit: overviewBeads})
		return err
	})
	reads.Go(func() (err error) { o.Queue, err = d.Queue(ctx); return err })
	reads.Go(func() (err error) { o.Days, err = d.Days(ctx, overviewDays); return err })
	reads.Go(func() (err error) { o.Events, err = d.History(ctx, "", overviewEvents); return err })
	err = reads.Wait()
	return o, err
}

// Days lists the last n dates, ending with today.
func (d *Desk) Days(ctx context.Context, n int) ([]Day, error) {
	year, month, today := time.Now().Date()
	first := time.Date(year, month, today-n+1, 0, 0, 0, 0, time.Local)
	landed, err := d.Store.LandingTimes(ctx, first)
	if err != nil {
		return nil, err
	}
	landings := map[string]int{}
	for _, at := range landed {
		landings[at.Local().Format(time.DateOnly)]++
	}
	costs, err := d.Store.CostByDay(ctx, first.Format(time.DateOnly))
	days := make([]Day, n)
	for i := range days {
		date := first.AddDate(0, 0, i).Format(time.DateOnly)
		days[i] = Day{date, landings[date], costs[date]}
	}
	return days, err
}
