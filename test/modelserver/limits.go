package modelserver

import (
	"fmt"
	"net/http"
	"time"
)

const unified = "anthropic-ratelimit-unified-"

// OnExtraUsage makes a step an answer to a Claude subscription whose weekly limit has been passed, and which pays for more.
func (s Step) OnExtraUsage(reset time.Time) Step {
	s.Headers = Limit("seven_day", reset).Headers
	s.Headers[unified+"overage-status"] = "allowed"
	return s
}

// Limit refuses a Claude subscription that has reached the named limit, such as five_hour or seven_day_opus.
func Limit(name string, reset time.Time) Step {
	return Step{Status: http.StatusTooManyRequests, Headers: map[string]string{
		unified + "status": "rejected", unified + "representative-claim": name, unified + "reset": fmt.Sprint(reset.Unix()),
	}}
}

// RetryAfter is a rate limit that names its wait in each provider's way.
func RetryAfter(seconds int) Step {
	return Step{
		Status: http.StatusTooManyRequests, Text: fmt.Sprintf("Slow down. Please retry in %ds.", seconds),
		Headers: map[string]string{"Retry-After": fmt.Sprint(seconds)},
	}
}
