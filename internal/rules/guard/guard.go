// Package guard finds what a person should see before a change lands: weakened tests, and files that do not belong in a
// repository. It reads text and runs nothing, so a finding is a suspicion and never a proof.
package guard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"railyard/internal/rules/bead"
)

// File is one file that a change adds, edits, moves or deletes.
type File struct {
	Before, After Version
}

// Version is a file on one side of a change. Its zero value means that the file is not there.
type Version struct {
	Path string
	Size int64
	Text string // "" if the file was too large to read
}

func (v Version) unread() bool { return v.Text == "" && v.Size > 0 }

// Change is a bead's own change.
type Change struct {
	Files []File
	// Neighbours lists everything in the folders that lead to a new path, as those are after the change.
	Neighbours []string
}

// Policy is what the guards need to know of a yard.
type Policy struct {
	MaxFileBytes int64    // 0 is no limit
	Secrets      []string // the vault's values
	TestCommands []string
	// Mask hides secrets in the text that a finding quotes.
	Mask func(string) string
}

// Examine returns the findings of both guards.
func Examine(c Change, p Policy) bead.Findings {
	own := slices.DeleteFunc(slices.Clone(c.Files), func(f File) bool {
		return f.Before.unread() || f.After.unread() || isBorrowed(f.Before.Path) || isBorrowed(f.After.Path)
	})
	for i := range own {
		own[i].Before.Text, own[i].After.Text = strings.TrimPrefix(own[i].Before.Text, "\uFEFF"), strings.TrimPrefix(own[i].After.Text, "\uFEFF")
	}
	tests := slices.Concat(weakenedTests(own), narrowedCommands(own, p.TestCommands), narrowedSettings(own))
	files := slices.Concat(Secrets(c.Files, p.Secrets), junk(c.Files), oversized(c.Files, p.MaxFileBytes), unportable(c))
	found := slices.Concat(capped(tests), capped(files))
	for i := range found {
		found[i].Message = p.Mask(found[i].Message)
	}
	return found
}

// mostFindings bounds one guard's findings, since they are stored on the bead and shown to an agent.
const mostFindings = 30

func capped(all bead.Findings) bead.Findings {
	if len(all) <= mostFindings {
		return all
	}
	rest := bead.Finding{Guard: all[0].Guard, Message: fmt.Sprintf("there are %d more findings", len(all)-mostFindings)}
	return append(all[:mostFindings], rest)
}

func finding(guard bead.Guard, path, format string, args ...any) bead.Finding {
	return bead.Finding{Guard: guard, Path: strings.ToValidUTF8(path, "?"), Message: strings.ToValidUTF8(fmt.Sprintf(format, args...), "?")}
}

// excerpt puts a piece of a file on one short line.
func excerpt(text string) string {
	const most = 100
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > most {
		return string(line[:most]) + "…"
	}
	return string(line)
}

// named lists the first few names, and counts the rest.
func named(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// pattern is a regular expression that is compiled on first use, so that `ry` starts no slower for it.
type pattern func() *regexp.Regexp

func lazy(alternatives ...string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(alternatives, "|")) })
}

// in reports whether text has a match. A nil pattern matches nothing.
func (p pattern) in(text string) bool { return p != nil && p().MatchString(text) }

// all returns the offsets of every match and of its groups.
func (p pattern) all(text string) [][]int {
	if p == nil {
		return nil
	}
	return p().FindAllStringSubmatchIndex(text, -1)
}

// without returns the items that are left when each of others has taken away one item with the same key.
func without[T any](items, others []T, key func(T) string) (left []T) {
	count := map[string]int{}
	for _, other := range others {
		count[key(other)]++
	}
	for _, item := range items {
		if k := key(item); count[k] > 0 {
			count[k]--
		} else {
			left = append(left, item)
		}
	}
	return left
}

func itself(text string) string { return text }
