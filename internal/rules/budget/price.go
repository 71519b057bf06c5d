package budget

// Price is what a model costs, in US dollars per million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	Cached float64 `json:"cached"`
}

// Dearest is the price for a run that ended before it could state its cost.
// It is meant to be above any model's, so that a budget errs on the safe side.
var Dearest = Price{Input: 20, Output: 75, Cached: 1.5}

// Of is the cost of some tokens.
func (p Price) Of(input, output, cached int64) float64 {
	return (float64(input)*p.Input + float64(output)*p.Output + float64(cached)*p.Cached) / 1e6
}
