package web

import (
	"strconv"
	"time"

	"railyard/internal/yard/ops"
)

// chart is a bar for each day. Its measures are percentages, so it fits any width.
type chart struct {
	Title, Kind        string
	Today, Total, Peak string
	First              string
	Bars               []bar
}

type bar struct {
	X, Y, Width, Height float64
	Label               string
	Empty               bool
}

// amount is the height of a bar, and the number of runs whose cost is missing from it.
type amount struct {
	value   float64
	unknown int
}

func landingsChart(days []ops.Day) chart {
	return chartOf(chart{Title: "Landings", Kind: "landings"}, days,
		func(d ops.Day) amount { return amount{value: float64(d.Landings)} },
		func(a amount) string { return strconv.Itoa(int(a.value)) })
}

func spendChart(days []ops.Day) chart {
	return chartOf(chart{Title: "Spend", Kind: "spend"}, days,
		func(d ops.Day) amount { return amount{d.CostUSD, d.Unknown} },
		func(a amount) string { return spent(&a.value, a.unknown) })
}

func chartOf(c chart, days []ops.Day, amountOf func(ops.Day) amount, format func(amount) string) chart {
	// A day without anything keeps a sliver, so that it shows as a day.
	const sliver, gap = 2.0, 0.24
	var total, peak amount
	for _, d := range days {
		a := amountOf(d)
		total = amount{total.value + a.value, total.unknown + a.unknown}
		if a.value > peak.value || a.value == peak.value && a.unknown > 0 {
			peak = a
		}
	}
	slot := 100 / float64(len(days))
	for i, d := range days {
		a := amountOf(d)
		b := bar{X: (float64(i) + gap/2) * slot, Width: (1 - gap) * slot, Height: sliver, Empty: a.value <= 0}
		if !b.Empty {
			b.Height += (100 - sliver) * a.value / peak.value
		}
		b.Y, b.Label = 100-b.Height, shortDate(d.Date)+": "+format(a)
		c.Bars, c.Today = append(c.Bars, b), format(a)
	}
	c.Total, c.Peak, c.First = format(total), format(peak), shortDate(days[0].Date)
	return c
}

func shortDate(date string) string {
	day, _ := time.Parse(time.DateOnly, date)
	return day.Format("Jan 2")
}
