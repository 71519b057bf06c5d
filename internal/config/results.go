package config

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"railyard/internal/config/yamlfile"
)

func (k *checker) results(at yamlfile.Value, t Track) {
	switch pattern := t.Results; {
	case pattern == "":
	case path.IsAbs(pattern) || strings.HasPrefix(pattern, "~") || !filepath.IsLocal(path.Join(t.Dir, pattern)):
		k.fail(at, "results %.100q is outside the repository; write it from the track's `dir`, such as reports/*.xml", pattern)
	case strings.ContainsAny(pattern, `$\`):
		k.fail(at, "results %.100q is a pattern, in which variables and backslashes mean nothing; write it like reports/*.xml", pattern)
	case strings.Contains(pattern, ",") && !strings.Contains(pattern, "{"):
		k.fail(at, "results %.100q looks like several patterns; write one, such as \"{unit,e2e}/*.xml\"", pattern)
	case strings.HasSuffix(pattern, "/"):
		k.fail(at, "results %.100q is a folder; name its files, as in %.100s*.xml", pattern, pattern)
	case !doublestar.ValidatePattern(pattern):
		k.fail(at, "results %.100q is not a valid glob; close each [ and {", pattern)
	}
}
