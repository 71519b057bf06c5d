package config

import (
	"path/filepath"
	"slices"
	"strings"
)

// ProtectedAmong keeps the paths that may not change without a person's approval.
func (c *Config) ProtectedAmong(paths []string) []string {
	// The config decides what is tested. It is known by its name anywhere, as
	// the checkout that holds it need not be laid out like the repo.
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		own := strings.HasSuffix(strings.ToLower(c.Path), "/"+strings.ToLower(path))
		return !own && !strings.EqualFold(filepath.Base(path), FileName) && !c.Protects(path)
	})
}
