// Guardrate measures how many of a real repository's commits the guards would hold.
//
//	go run ./test/guardrate [-n 200] [-v] GIT_DIR...
//
// It takes the latest commits that are not merges, each against its parent, and only reads the repositories.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/guard"
	"railyard/internal/yard/guards"
)

func main() {
	commits := flag.Int("n", 200, "how many commits to take from each repository")
	verbose := flag.Bool("v", false, "list the findings")
	flag.Parse()
	for _, gitDir := range flag.Args() {
		if err := measure(context.Background(), gitDir, *commits, *verbose); err != nil {
			log.Fatalf("%s: %v", gitDir, err)
		}
	}
}

func measure(ctx context.Context, gitDir string, commits int, verbose bool) error {
	gitDir, err := filepath.Abs(gitDir)
	if err != nil {
		return err
	}
	history, err := exec.CommandContext(ctx, "git", "--git-dir", gitDir, "log", "--no-merges", "--min-parents=1", "-n", strconv.Itoa(commits), "--format=%H %P %s").Output()
	if err != nil {
		return fmt.Errorf("git log: %w", err)
	}
	state, err := os.MkdirTemp("", "guardrate")
	if err != nil {
		return err
	}
	defer os.RemoveAll(state)
	// The repository stands in for a yard's mirror.
	r := repo.Open(repo.Options{StateDir: state})
	if err := os.Symlink(gitDir, r.MirrorDir()); err != nil {
		return err
	}
	policy := guard.Policy{MaxFileBytes: 5 << 20, Mask: func(text string) string { return text }}
	seen, held := 0, map[bead.Guard]int{}
	for line := range strings.Lines(string(history)) {
		fields := strings.SplitN(line, " ", 3)
		change, err := guards.Inspector{Repo: r}.Read(ctx, repo.Commit(fields[1]), repo.Commit(fields[0]))
		if err != nil {
			return err
		}
		found := guard.Examine(change, policy)
		seen++
		for _, g := range []bead.Guard{bead.GuardTests, bead.GuardFiles} {
			held[g] += min(len(found.Of([]bead.Guard{g})), 1)
		}
		if verbose && len(found) > 0 {
			fmt.Printf("%.8s %s%s\n", fields[0], fields[2], found.List())
		}
	}
	fmt.Printf("%s at %.8s: of %d commits, `tests` holds %d and `files` holds %d\n", gitDir, history, seen, held[bead.GuardTests], held[bead.GuardFiles])
	return nil
}
