package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"railyard/internal/config/yamlfile"
)

// matchAny reports whether a pattern matches file or a folder above it. Patterns
// start at the repository's root, whether written "docs", "./docs" or "/docs/".
func matchAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = path.Clean("./" + strings.TrimSpace(pattern))
		return pattern == "." || doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	})
}

func (k *checker) patterns(at yamlfile.Value, patterns []string) {
	for i, pattern := range patterns {
		if fault := patternFault(strings.TrimSpace(pattern)); fault != "" {
			k.fail(at.Index(i), "pattern %.100q %s", pattern, fault)
		}
	}
}

// patternFault also catches valid globs that would silently match nothing.
func patternFault(pattern string) string {
	switch {
	case pattern == "":
		return "is empty; remove it"
	case strings.HasPrefix(pattern, "!"):
		return "is a negation, which patterns do not have; list what should match"
	case slices.Contains(strings.Split(pattern, "/"), ".."):
		return "leaves the repository; write it from the root, without .."
	case strings.Contains(pattern, ",") && !strings.ContainsAny(pattern, "{["):
		return `looks like several; write a list, such as ["cmd/**", "internal/**"]`
	case strings.Contains(pattern, `\`) && !strings.Contains(pattern, "/"):
		return "has a backslash; separate folders with /"
	case !doublestar.ValidatePattern(pattern):
		return "is not a valid glob; close each [ and {"
	}
	return ""
}
