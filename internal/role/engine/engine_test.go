package engine

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard"
	"railyard/test/rig"
)

// inProcess opens a test's yard in this process, for an engine that has not registered.
func inProcess(t *testing.T, y *rig.Yard) *engine {
	y.Ry("db", "init")
	t.Setenv("RY_HOME", y.Home)
	t.Setenv("HOME", filepath.Join(y.Dir, "..", "home"))
	open, err := yard.Open(t.Context(), y.Dir)
	require.NoError(t, err)
	t.Cleanup(open.Close)
	return &engine{id: store.NewID("eng"), yard: open, store: open.Store}
}

func TestAPromptIsWholeOrNotGiven(t *testing.T) {
	y := rig.New(t, rig.Options{Embedded: true, Files: map[string]string{"brief.md": "Be brief."}, Config: "roles: {reviewer: {prompt_file: brief.md}}"})
	y.Write("plan.md", "# Overview\n# Subtasks\n1. Add it\n")
	id := y.Create("Work", "--parent", y.Create("Epic", "--type", "epic"), "--plan-file", "plan.md")
	e := inProcess(t, y)
	b, err := e.store.Bead(t.Context(), id)
	require.NoError(t, err)
	b.Phase, b.Claims, b.Iterations = bead.QA, 2, 1
	j := &job{engine: e, workspace: e.yard.Repo.Workspace(b.ID), Claim: store.Claim{Bead: b, Run: &store.Run{Role: "reviewer", Phase: bead.QA}}}
	word := func() error {
		_, err := j.prompt(t.Context(), repo.Prepared{}, "", false)
		return err
	}
	require.NoError(t, word())

	for _, table := range []string{"bead_deps", "bead_progress", "messages", "documents", "plan_views"} {
		y.SQL("RENAME TABLE " + table + " TO away")
		require.ErrorContains(t, word(), table)
		y.SQL("RENAME TABLE away TO " + table)
	}
	for _, reference := range []*string{&b.Flow.Follows, &b.Parent, &b.Track} {
		was := *reference
		*reference = "be-00000"
		require.ErrorContains(t, word(), "be-00000")
		*reference = was
	}
	y.Write("brief.md", "not UTF-8: \xff")
	require.ErrorContains(t, word(), "brief.md")
}

func TestOneEngineTidiesAMachineThatHasNoYardmaster(t *testing.T) {
	y := rig.New(t, rig.Options{Embedded: true})
	e := inProcess(t, y)
	tidier := func() string {
		require.NoError(t, e.tidy(t.Context(), time.Hour))
		return y.Read(e.yard.State.Path("tidied"))
	}
	require.Empty(t, tidier())
	y.SQL("UPDATE yard SET master_machine = 'afar'")
	first := e.id + "\n"
	require.Equal(t, first, tidier())
	e.id = store.NewID("eng")
	require.Equal(t, first, tidier())
}
