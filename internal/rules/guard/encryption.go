package guard

import (
	"path"
	"slices"
	"strings"
)

// encryptingFilter has the names by which package repo, too, knows a filter that encrypts.
var encryptingFilter = lazy(`(?i)^filter=(?:.*(?:crypt|sops|secret|vault|gpg)|age$)`)

func (v Version) isEncrypted() bool { return strings.HasPrefix(v.Text, "\x00GITCRYPT") }

// lostEncryption says how a change to a file would store encrypted files in the clear, or returns "". A workspace has them
// decrypted, so they are committed that way as soon as their filter no longer applies.
func lostEncryption(f File) string {
	if f.Before.isEncrypted() && f.After.Text != "" && !f.After.isEncrypted() {
		return "it was encrypted, and would be stored in the clear; see whether .gitattributes still gives it its filter"
	}
	kept := encryptedPatterns(f.After)
	for _, pattern := range encryptedPatterns(f.Before) {
		if !slices.Contains(kept, pattern) {
			return "it no longer has " + pattern + " encrypted, so those files would be stored in the clear"
		}
	}
	return ""
}

// encryptedPatterns lists the patterns to which an attributes file gives an encrypting filter.
func encryptedPatterns(v Version) (patterns []string) {
	if path.Base(v.Path) != ".gitattributes" {
		return nil
	}
	for line := range strings.Lines(v.Text) {
		fields := strings.Fields(line)
		if slices.ContainsFunc(fields, encryptingFilter.in) && !strings.HasPrefix(fields[0], "#") {
			patterns = append(patterns, fields[0])
		}
	}
	return patterns
}
