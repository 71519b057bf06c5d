package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/ui/cli"
)

func TestPageIsCurrent(t *testing.T) {
	written, err := os.ReadFile(filepath.Join("..", "..", page))
	require.NoError(t, err)
	require.Equal(t, render(cli.New()), string(written), "%s is stale; run `make docs`", page)
}
