package repo

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// diverge has the agent and then the user each commit what a script does, and returns the two tips.
func (y *yard) diverge(agent, user string) (base, work Commit) {
	y.t.Helper()
	_, _, work = y.work(agent)
	y.advance(user)
	base, err := y.Fetch(y.t.Context(), "main")
	require.NoError(y.t, err)
	return base, work
}

func TestTheMirrorAndAWorkspaceMergeAlike(t *testing.T) {
	t.Parallel()
	const both = "echo %s >>a.txt; echo %s >>'d/e [1]/log'"
	for name, c := range map[string]struct {
		before, agent, user string
		conflicts           []string
		want                string // a.txt, if it merges
	}{
		"no attributes": {conflicts: []string{"a.txt", "d/e [1]/log"}},
		"union":         {before: `printf '* merge=union\r\n' >.gitattributes`, want: "a\nuser\nagent"},
		"one folder":    {before: "echo 'log merge=union' >d/.gitattributes", conflicts: []string{"a.txt"}},
		"new on base":   {user: "echo '* merge=union' >.gitattributes", want: "a\nuser\nagent"},
		"half on base":  {user: "echo 'a.txt merge=union' >.gitattributes", conflicts: []string{"d/e [1]/log"}, want: "a\nuser\nagent"},
		"only the work": {agent: "echo '* merge=union' >.gitattributes", conflicts: []string{"a.txt", "d/e [1]/log"}},
		"uncommitted":   {before: "mkdir .git/info; echo '* merge=union' >.git/info/attributes", want: "a\nuser\nagent"},
		"keep ours":     {before: "git config merge.ours.driver true; echo '* merge=ours' >.gitattributes", want: "a\nuser"},
		"default":       {before: "git config merge.keep.driver true; git config merge.default keep", want: "a\nuser"},
		"a script": {
			before: `echo 'sort -u "$1" "$2" -o "$1"' >sorted.sh; git config merge.my.sort.driver 'sh sorted.sh %A %B'; echo '* merge=my.sort' >.gitattributes`,
			want:   "a\nagent\nuser",
		},
		"a driver fails": {
			before:    "git config merge.no.driver false; printf 'a.txt merge=no\nlog merge=union' >.gitattributes",
			conflicts: []string{"a.txt"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := bareYard(t)
			y.advance("mkdir -p 'd/e [1]'; echo a >'d/e [1]/log'\n" + c.before + "\n:")
			base, work := y.diverge(c.agent+"\n"+strings.ReplaceAll(both, "%s", "agent"), c.user+"\n"+strings.ReplaceAll(both, "%s", "user"))
			tree, conflicts, err := y.MergeTree(t.Context(), base, work)
			require.NoError(t, err)
			require.Equal(t, c.conflicts, conflicts)
			w, p := y.prepare()
			require.Equal(t, c.conflicts, p.Conflicts)
			if c.want != "" {
				require.Equal(t, c.want, readText(w.Path(), "a.txt"))
			}
			if len(conflicts) == 0 {
				require.Equal(t, tree, y.sh(w.Path(), "git rev-parse HEAD^{tree}"))
				require.Empty(t, y.sh(w.Path(), "git status --porcelain"))
				return
			}
			require.Equal(t, "a\nagent", y.sh(w.Path(), "git show ':2:"+conflicts[0]+"'"))
			_, err = w.Check(t.Context(), Completion{Message: "Work"})
			require.ErrorAs(t, err, new(*MarkersError))
		})
	}
}

func TestAMergeDriverRunsConfined(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.advance(`git config merge.env.driver 'echo "$CONFINED" >%A'; echo 'a.txt merge=env' >.gitattributes`)
	base, work := y.diverge("echo agent >a.txt", "echo user >a.txt")
	y.opts.Confine = func(cmd *exec.Cmd, _ ...string) error {
		cmd.Env = append(cmd.Env, "CONFINED=yes")
		return nil
	}
	tree, _, err := y.MergeTree(t.Context(), base, work)
	require.NoError(t, err)
	require.Equal(t, "yes", y.sh(y.MirrorDir(), "git show "+tree+":a.txt"))
}

// settler regenerates the files named *.lock by a script, and counts its runs.
func settler(draft Draft, script string, runs *int) *Settler {
	return &Settler{
		Recipe: func(file string) (Recipe, bool) {
			return Recipe{Command: script, Draft: draft}, strings.HasSuffix(file, ".lock")
		},
		Run: func(ctx context.Context, in *Scratch, recipe Recipe) (bool, error) {
			*runs++
			cmd := exec.CommandContext(ctx, "sh", "-ec", recipe.Command)
			cmd.Dir = in.Path()
			return cmd.Run() == nil, nil
		},
	}
}

func TestAConflictInGeneratedFilesIsSettledOnce(t *testing.T) {
	t.Parallel()
	const lock = "{ echo %s; seq 9; echo %s; } >x.lock"
	edit := func(first, last string) string {
		return strings.Replace(strings.Replace(lock, "%s", first, 1), "%s", last, 1)
	}
	for name, c := range map[string]struct {
		draft         Draft
		script, agent string
		want          string // x.lock without its digits, or "" for a conflict
		others        []string
	}{
		"from the base":      {script: "ls *.dep >>x.lock; echo $$ >>x.lock; echo junk >b.txt", want: "user z agent.dep user.dep"},
		"the base wins":      {draft: DraftBaseWins, script: ":", want: "user y"},
		"union":              {draft: DraftUnion, script: ":", want: "user agent y"},
		"marked":             {draft: DraftMarked, script: "grep -v '^[<=>]' x.lock >new; mv new x.lock", want: "user agent y"},
		"markers are left":   {draft: DraftMarked, script: ":"},
		"the command fails":  {script: "false"},
		"the file is gone":   {script: "rm x.lock"},
		"a pipe is left":     {script: "rm x.lock; mkfifo x.lock"},
		"the work would go":  {script: ":", agent: "rm agent.dep"},
		"another file, too":  {script: "ls *.dep >x.lock", agent: "echo agent >a.txt", want: "agent.dep user.dep", others: []string{"a.txt"}},
		"its input conflict": {script: "cp a.txt x.lock", agent: "echo agent >a.txt", others: []string{"a.txt"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y, runs := bareYard(t), 0
			y.advance(edit("a", "z"))
			base, work := y.diverge("touch agent.dep; "+edit("agent", "y")+"\n"+c.agent, "touch user.dep; echo user >a.txt; "+edit("user", "z"))
			s := settler(c.draft, c.script, &runs)
			tree, conflicts, err := y.MergeAndSettle(t.Context(), base, work, s)
			require.NoError(t, err)
			w := y.Workspace(bead)
			w.Settle = s
			p, err := w.Prepare(t.Context(), Work{Base: "main", Branch: branch})
			require.NoError(t, err)
			require.Equal(t, 1, runs)
			if c.want == "" {
				require.Equal(t, append(c.others, "x.lock"), conflicts)
				require.Equal(t, conflicts, p.Conflicts)
				return
			}
			require.Equal(t, c.others, p.Conflicts)
			require.Equal(t, c.want, y.sh(w.Path(), "grep -v '^[0-9]' x.lock | xargs"))
			require.Equal(t, "b", readText(w.Path(), "b.txt"))
			if c.others == nil {
				require.Equal(t, tree, y.sh(w.Path(), "git rev-parse HEAD^{tree}"))
			}
		})
	}
}

func TestSettlingStopsWhereJudgmentIsNeeded(t *testing.T) {
	t.Parallel()
	y, runs := bareYard(t), 0
	y.advance("echo a >x.lock")
	base, work := y.diverge("rm x.lock", "echo user >x.lock")
	_, conflicts, err := y.MergeAndSettle(t.Context(), base, work, settler(DraftBase, ":", &runs))
	require.NoError(t, err)
	require.Equal(t, []string{"x.lock"}, conflicts)
	require.Zero(t, runs)
}

func TestAFailureToRegenerateIsForgotten(t *testing.T) {
	t.Parallel()
	y, runs := bareYard(t), 0
	base, work := y.diverge("echo agent >x.lock; touch new", "echo user >x.lock")
	s := settler(DraftUnion, "false", &runs)
	broken := &Settler{Recipe: s.Recipe, Run: func(context.Context, *Scratch, Recipe) (bool, error) { return false, errors.New("no sandbox") }}
	_, _, err := y.MergeAndSettle(t.Context(), base, work, broken)
	require.ErrorContains(t, err, "regenerate x.lock: no sandbox")

	_, release, err := y.borrowScratch(t.Context(), base)
	require.NoError(t, err)
	defer release()
	_, _, err = y.MergeAndSettle(t.Context(), base, work, s)
	require.NoError(t, err)
	require.DirExists(t, y.Scratch("resolve-2").Path())

	notes, _ := filepath.Glob(y.path("regenerated", "*"))
	require.NoError(t, writeJSON(notes[0], regenerated{At: time.Now().Add(-failureLife)}))
	old := y.path("regenerated", "old")
	require.NoError(t, errors.Join(os.WriteFile(old, nil, 0o644), os.Chtimes(old, time.Time{}, time.Now().Add(-2*settledLife))))
	_, _, err = y.MergeAndSettle(t.Context(), base, work, s)
	require.NoError(t, err)
	require.Equal(t, 2, runs)
	require.NoFileExists(t, old)
}
