package repo

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzLocationsHideTheirPassword(f *testing.F) {
	f.Add("alice", "p@ss:word", "Example.com:22/shop.git")
	f.Fuzz(func(t *testing.T, user, password, place string) {
		const mark = "hunter2"
		if strings.Contains(user+password, "/") || strings.Contains(strings.ToLower(user+place), mark) {
			return
		}
		for _, scheme := range []string{"https", "ssh"} {
			location := scheme + "://" + user + ":" + mark + password + "@" + place
			require.NotContains(t, Redact(location), mark)
			require.NotContains(t, Normalize(location), mark)
		}
	})
}
