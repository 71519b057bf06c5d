package schedule

import (
	"strings"
	"time"
	"unicode"

	"railyard/internal/rules/bead"
)

// Job is a command to fire again and again.
type Job struct {
	Name  string
	Argv  []string // the program's path is absolute
	Env   []Variable
	Every time.Duration
	Log   string // for a scheduler that keeps no output itself
}

func (j Job) check() error {
	if j.Every < time.Minute || j.Every%time.Minute != 0 {
		return bead.Invalid("--every takes whole minutes, such as 5m or 2h")
	}
	texts := append([]string{j.Log}, j.Argv...)
	for _, v := range j.Env {
		texts = append(texts, v.Value)
	}
	for _, text := range texts {
		if strings.ContainsFunc(text, unicode.IsControl) {
			return bead.Invalidf("%q has a line break or other control character, which no scheduler's file can hold; rename it", text)
		}
	}
	return nil
}

// Seconds is the interval as systemd and launchd take it.
func (j Job) Seconds() int { return int(j.Every.Seconds()) }
