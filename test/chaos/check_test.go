package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"railyard/internal/rules/bead"
	"railyard/test/rig"
)

// check stops the yard and lists the promises that it has broken. seen holds processes that it once had.
func check(y *rig.Yard, seen map[rig.Member]bool) []string {
	return slices.Concat(checkLandings(y), checkTips(y), checkWrites(y), checkProcesses(y, seen))
}

// checkLandings wants every bead done, landed once, and built on its blockers' work.
func checkLandings(y *rig.Yard) (broken []string) {
	landings := counts(y.Landings())
	for _, b := range rig.JSON[[]bead.Bead](y, "bead", "list", "--limit", "1000") {
		if landings[b.ID] != 1 {
			broken = append(broken, fmt.Sprintf("%s landed %d times", b.ID, landings[b.ID]))
		}
		delete(landings, b.ID)
		if b.Status != bead.Done || y.Landed("work/"+b.ID) == "" {
			broken = append(broken, fmt.Sprintf("%s is %s, or its work is not on the base", b.ID, b.Status))
		}
		for _, blocker := range b.BlockedBy {
			if y.Exec("git", "-C", y.Repo, "cat-file", "-e", b.Commit+":work/"+blocker).Code != 0 {
				broken = append(broken, fmt.Sprintf("%s was built without its blocker %s", b.ID, blocker))
			}
		}
	}
	for id := range landings {
		broken = append(broken, id+" landed, and the database does not have it")
	}
	return broken
}

// tips lists the tree of every commit that the base has pointed at since the first.
func tips(y *rig.Yard) []string {
	return strings.Fields(y.Git("-C", y.Repo, "log", "--walk-reflogs", "--format=%T", y.Branch))
}

func checkTips(y *rig.Yard) (broken []string) {
	passed, all := counts(y.SharedLines("passed")), tips(y)
	if len(all) == 0 {
		return []string{"the base has no record of its tips"}
	}
	for _, tree := range all {
		if passed[tree] == 0 {
			broken = append(broken, "the base had the tree "+tree+", which never passed the tests")
		}
	}
	return broken
}

func checkWrites(y *rig.Yard) (broken []string) {
	var written []string
	for _, row := range rig.JSON[[]struct{ Text string }](y, "db", "sql", "SELECT note AS text FROM bead_progress UNION ALL SELECT subject FROM messages") {
		written = append(written, row.Text)
	}
	stored := counts(written)
	for _, text := range y.SharedLines("acknowledged") {
		if stored[text] != 1 {
			broken = append(broken, fmt.Sprintf("%q was acknowledged, and is stored %d times", text, stored[text]))
		}
	}
	return broken
}

func checkProcesses(y *rig.Yard, seen map[rig.Member]bool) (broken []string) {
	y.Ry("stop", "--timeout", "0s")
	left := y.Members()
	for m := range seen {
		left = append(left, m)
	}
	// A process that has been killed may take a moment to go.
	giveUp := time.Now().Add(10 * time.Second)
	y.Until("the processes end", func() bool {
		left = slices.DeleteFunc(left, func(m rig.Member) bool { return !m.Alive() })
		return len(left) == 0 || time.Now().After(giveUp)
	})
	for _, m := range left {
		broken = append(broken, fmt.Sprintf("process %d is left: %s", m.PID, m.Args))
	}
	return broken
}

func counts(items []string) map[string]int {
	n := map[string]int{}
	for _, item := range items {
		n[item]++
	}
	return n
}
