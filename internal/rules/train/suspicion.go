package train

import (
	"slices"
	"strings"
	"unicode"

	"railyard/internal/rules/testreport"
)

// suspicion weighs the cars as culprits. Every car has a weight of one. As much again goes to the
// few whose files the failures name, or whose paths share a word with a failed test's.
func suspicion(cars []Car, failures []testreport.Failed) []float64 {
	clues := make([]float64, len(cars))
	var total float64
	follow := func(matches func(path string) bool) {
		var pointed []int
		for i, car := range cars {
			if slices.ContainsFunc(car.Paths, matches) {
				pointed = append(pointed, i)
			}
		}
		if len(pointed) > 0 && len(pointed) <= len(cars)/2 {
			total++
			for _, i := range pointed {
				clues[i] += 1 / float64(len(pointed))
			}
		}
	}
	for _, f := range failures[:min(len(failures), mostHunted)] {
		follow(func(path string) bool { return strings.Contains(f.Output, path) })
		for _, word := range slices.Compact(slices.Sorted(slices.Values(words(f.File + " " + f.Class + " " + f.Name)))) {
			follow(func(path string) bool { return slices.Contains(words(path), word) })
		}
	}
	for i := range clues {
		clues[i] = 1 + clues[i]*float64(len(cars))/max(total, 1)
	}
	return clues
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
