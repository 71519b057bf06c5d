package ops

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"railyard/internal/rules/bead"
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
	CostUSD  float64 `json:"cost_usd"`     // of the runs whose cost is known
	Unknown  int     `json:"unknown_runs"` // the other runs
}

// Overview reads the newest of the beads that wait for a person, the merge queue, two weeks' figures and the last events.
func (d *Service) Overview(ctx context.Context) (o Overview, err error) {
	var reads errgroup.Group
	reads.Go(func() (err error) {
		o.Review, err = d.store.Search(ctx, store.Search{Status: bead.Review, Limit: overviewBeads})
		return err
	})
	reads.Go(func() (err error) {
		o.Blocked, err = d.store.Search(ctx, store.Search{Status: bead.Blocked, Limit: overviewBeads})
		return err
	})
	reads.Go(func() (err error) { o.Queue, err = d.Queue(ctx); return err })
	reads.Go(func() (err error) { o.Days, err = d.days(ctx, overviewDays); return err })
	reads.Go(func() (err error) { o.Events, err = d.History(ctx, "", overviewEvents); return err })
	err = reads.Wait()
	return o, err
}

// days is DailySpend with each date's landings.
func (d *Service) days(ctx context.Context, n int) ([]Day, error) {
	days, err := d.DailySpend(ctx, n)
	if err != nil {
		return nil, err
	}
	zone := d.Yard.Settings.Now().Location()
	first, _ := time.ParseInLocation(time.DateOnly, days[0].Date, zone)
	landed, err := d.store.LandingTimes(ctx, first)
	landings := map[string]int{}
	for _, at := range landed {
		landings[at.In(zone).Format(time.DateOnly)]++
	}
	for i := range days {
		days[i].Landings = landings[days[i].Date]
	}
	return days, err
}

// DailySpend lists the last n dates, ending with today, and what each has cost.
func (d *Service) DailySpend(ctx context.Context, n int) ([]Day, error) {
	year, month, today := d.Yard.Settings.Now().Date()
	date := func(i int) string {
		return time.Date(year, month, today-n+1+i, 12, 0, 0, 0, time.Local).Format(time.DateOnly)
	}
	costs, err := d.store.CostByDay(ctx, date(0))
	days := make([]Day, n)
	for i := range days {
		days[i] = Day{Date: date(i), CostUSD: costs[date(i)].CostUSD, Unknown: costs[date(i)].Unknown}
	}
	return days, err
}
