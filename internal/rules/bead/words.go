package bead

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Type is the kind of a bead.
type Type string

// The types.
const (
	Epic    Type = "epic"
	Feature Type = "feature"
	Task    Type = "task"
	Bug     Type = "bug"
	Spike   Type = "spike"
)

// Types lists every type.
var Types = []Type{Epic, Feature, Task, Bug, Spike}

// Priorities run from 0, which is claimed first, to LastPriority.
const (
	DefaultPriority = 2
	LastPriority    = 4
)

var priorityNames = map[string]int{"urgent": 0, "high": 1, "normal": 2, "low": 3}

// Invalid is the error for a value that could never be right.
type Invalid string

func (e Invalid) Error() string { return string(e) }

// Invalidf formats an Invalid.
func Invalidf(format string, args ...any) error { return Invalid(fmt.Sprintf(format, args...)) }

// ParseType reads a type in any letter case.
func ParseType(s string) (Type, error) { return Parse("type", s, Types) }

// ParseStatus reads a status in any letter case.
func ParseStatus(s string) (Status, error) {
	if strings.EqualFold(s, "canceled") {
		return Cancelled, nil
	}
	return Parse("status", s, Statuses)
}

// ParseDepType reads a kind of dependency in any letter case.
func ParseDepType(s string) (DepType, error) {
	return Parse("dependency type", s, []DepType{Blocks, RelatesTo})
}

// ParsePriority reads "1", "P1" or "high".
func ParsePriority(s string) (int, error) {
	word := strings.ToLower(strings.TrimSpace(s))
	if p, ok := priorityNames[word]; ok {
		return p, nil
	}
	p, err := strconv.Atoi(strings.TrimPrefix(word, "p"))
	if err != nil || p < 0 || p > LastPriority {
		return 0, Invalidf("priority %q is not valid; use 0 (first) to %d", s, LastPriority)
	}
	return p, nil
}

// Parse reads one of some known words, whatever its letter case, and whether joined by - or _.
func Parse[W ~string](what, s string, known []W) (W, error) {
	loose := strings.NewReplacer("-", "_", " ", "_").Replace
	i := slices.IndexFunc(known, func(w W) bool { return strings.EqualFold(loose(string(w)), loose(strings.TrimSpace(s))) })
	if i < 0 {
		return "", Invalidf("unknown %s %q; use one of: %s", what, s, join(known))
	}
	return known[i], nil
}

// Words spells out a list of typed words.
func Words[W ~string](words []W) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = string(w)
	}
	return texts
}

func join[W ~string](words []W) string { return strings.Join(Words(words), ", ") }
