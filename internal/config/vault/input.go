package vault

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"railyard/internal/rules/bead"
)

const (
	maxName = 64
	// maxValue is half of what Linux allows for one variable.
	maxValue = 64 << 10
)

// CheckName refuses what cannot name a secret. It does not repeat the name, which may be a value given by mistake.
func CheckName(name string) error {
	foreign := func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", r)
	}
	if name == "" || len(name) > maxName || name[0] == '-' || strings.ContainsFunc(name, foreign) {
		return bead.Invalidf("a secret's name is up to %d letters, digits, - and _, such as github-token; its value goes to `ry secret set NAME` on stdin", maxName)
	}
	return nil
}

// ReadValue reads a value as echo, an editor or PowerShell leaves it: the byte
// order mark and the last line ending are no part of it.
func ReadValue(r io.Reader) (string, error) {
	text := transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	raw, err := io.ReadAll(io.LimitReader(text, maxValue+1))
	value := strings.TrimRight(string(raw), "\r\n")
	switch {
	case err != nil:
		return "", fmt.Errorf("read the value: %w", err)
	case len(raw) > maxValue:
		return "", bead.Invalidf("the value is larger than %d KiB; store the token or password alone", maxValue>>10)
	case strings.TrimSpace(value) == "":
		return "", bead.Invalid("the value is empty; pipe it in, as in `gh auth token | ry secret set github-token`")
	case strings.ContainsRune(value, 0):
		return "", bead.Invalid("the value holds a NUL byte, which no variable can; store it as text, in base64 if need be")
	}
	return value, nil
}
