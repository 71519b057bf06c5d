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

func landingsChart(days []ops.Day) chart {
	count := func(n float64) string { return strconv.Itoa(int(n)) }
	return chartOf(chart{Title: "Landings", Kind: "landings"}, days, func(d ops.Day) float64 { return float64(d.Landings) }, count)
}

func spendChart(days []ops.Day) chart {
	return chartOf(chart{Title: "Spend", Kind: "spend"}, days, func(d ops.Day) float64 { return d.CostUSD }, dollars)
}

func chartOf(c chart, days []ops.Day, value func(ops.Day) float64, format func(float64) string) chart {
	// A day without anything keeps a sliver, so that it shows as a day.
	const sliver, gap = 2.0, 0.24
	var total, peak float64
	for _, d := range days {
		total, peak = total+value(d), max(peak, value(d))
	}
	slot := 100 / float64(len(days))
	for i, d := range days {
		b := bar{X: (float64(i) + gap/2) * slot, Width: (1 - gap) * slot, Height: sliver, Empty: value(d) <= 0}
		if !b.Empty {
			b.Height += (100 - sliver) * value(d) / peak
		}
		b.Y, b.Label = 100-b.Height, shortDate(d.Date)+": "+format(value(d))
		c.Bars, c.Today = append(c.Bars, b), format(value(d))
	}
	c.Total, c.Peak, c.First = format(total), format(peak), shortDate(days[0].Date)
	return c
}

func shortDate(date string) string {
	day, _ := time.Parse(time.DateOnly, date)
	return day.Format("Jan 2")
}
