package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPagesAreCurrent(t *testing.T) {
	for page, text := range pages() {
		written, err := os.ReadFile(filepath.Join("..", "..", page))
		require.NoError(t, err)
		require.Equal(t, text, string(written), "%s is stale; run `make docs`", page)
	}
}
