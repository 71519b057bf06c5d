// Package suggest guesses which known word a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	longestWord = 100 // beyond this, a word is not a typo and not worth comparing
	shortestCut = 3   // the fewest letters that count as part of a longer word
)

// Closest returns the known word nearest to word, ignoring letter case, or ""
// when none is near. Of equally near words it returns the first.
func Closest(word string, known []string) string {
	if word == "" || len(word) > longestWord {
		return ""
	}
	word = strings.ToLower(word)
	best, bestDistance := "", max(1, utf8.RuneCountInString(word)/3)+1
	for _, k := range known {
		if d := distance(word, strings.ToLower(k)); d < bestDistance {
			best, bestDistance = k, d
		}
	}
	if best != "" {
		return best
	}
	return onlyOverlap(word, known)
}

// Hint is the end of an error message about word: the likely fix, or else the
// whole choice.
func Hint(word string, known []string) string {
	if len(known) == 0 {
		return "there are none to choose from"
	}
	if near := Closest(word, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "use one of: " + strings.Join(known, ", ")
}

// distance counts edits, taking two swapped neighbours as one.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && swapped([]rune(a), []rune(b)) {
		return 1
	}
	return d
}

func swapped(a, b []rune) bool {
	for i := 0; i+1 < min(len(a), len(b)); i++ {
		if a[i] != b[i] {
			a[i], a[i+1] = a[i+1], a[i]
			break
		}
	}
	return slices.Equal(a, b)
}

// onlyOverlap finds "engine_slots" for "slots" and "test" for "test_command",
// provided that no other known word fits as well.
func onlyOverlap(word string, known []string) string {
	found := ""
	for _, k := range known {
		lower := strings.ToLower(k)
		if !isCut(word, lower) && !isCut(lower, word) {
			continue
		}
		if found != "" {
			return ""
		}
		found = k
	}
	return found
}

func isCut(part, whole string) bool {
	return len(part) >= shortestCut && (strings.HasPrefix(whole, part) || strings.HasSuffix(whole, "_"+part))
}
