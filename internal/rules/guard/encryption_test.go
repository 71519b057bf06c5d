package guard

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFileThatLosesItsEncryptionIsASuspectedSecret(t *testing.T) {
	attributes := version("ops/.gitattributes", "# old/* filter=sops\r\nkeys/** filter=sops\r\n*.bin filter=lfs\r\n")
	sealed := version("keys/a", "\x00GITCRYPT\x00one")
	for want, f := range map[string]File{
		"keys/a: it was encrypted":                     {sealed, version("keys/a", "clear")},
		"ops/.gitattributes: it no longer has keys/**": {attributes, Version{}},
		"no longer has keys/** encrypted":              {attributes, version(attributes.Path, "* text=auto\n")},
	} {
		found := Secrets([]File{f}, nil)
		require.Contains(t, found.List(), want)
		require.True(t, found[0].Secret)
	}
	require.Empty(t, Secrets([]File{
		{sealed, version("keys/a", "\x00GITCRYPT\x00two")},
		{sealed, Version{}},
		{attributes, version(attributes.Path, "keys/** -text filter=sops\n")},
	}, nil))
}

func TestKeysAreFoundByTheNamesThatTheyAreGiven(t *testing.T) {
	key := strings.Repeat("aB3/", 10)
	require.Contains(t, SecretInMessage("export AWS_SECRET_ACCESS_KEY="+key), "an AWS secret key")
	require.Contains(t, SecretInMessage("//registry.test/:_authToken="+key), "a registry's token")
	require.Empty(t, SecretInMessage("//registry.test/:_authToken=${THE_TOKEN_FOR_THE_REGISTRY}"))
}
