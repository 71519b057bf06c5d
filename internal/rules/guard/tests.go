package guard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
)

// testChange is what a change does to the test files, taken together so that moving a test costs nothing.
type testChange struct {
	before, after []*unit
	successor     map[*unit]*unit
	added         words           // of the lines that are new
	moved         map[string]bool // the assertions that some unit has gained
	focus         bead.Findings
}

func readTestChange(files []File) *testChange {
	c := &testChange{successor: map[*unit]*unit{}, moved: map[string]bool{}}
	var oldLines, newLines []string
	for _, f := range files {
		before, after := outlinesOf(f)
		c.before, c.after = append(c.before, before.units...), append(c.after, after.units...)
		oldLines, newLines = append(oldLines, before.lines...), append(newLines, after.lines...)
		for _, mark := range slices.Compact(without(after.focus, before.focus, itself)) {
			c.focus = append(c.focus, finding(bead.GuardTests, f.After.Path, "a new `%s` keeps other tests from running, or from failing", mark))
		}
	}
	c.added = wordsOf(strings.Join(without(newLines, oldLines, compact), "\n"))
	c.match()
	had := map[*unit][]assertion{}
	for old, now := range c.successor {
		had[now] = old.assertions
	}
	for _, u := range c.after {
		for _, a := range without(u.assertions, had[u], assertion.key) {
			c.moved[a.key()] = true
		}
	}
	return c
}

const (
	// renamedLikeness is how alike two tests must be for one to be the other under a new name.
	renamedLikeness = 0.6
	// reworkedShare is how many of a removed test's words the new lines must have for it to count as a part of other tests.
	reworkedShare = 0.8
	// mostComparisons bounds the search for renamed tests, which compares each removed test with each new one.
	mostComparisons = 250_000
)

// match finds each unit's successor, trying the surest signs first.
func (c *testChange) match() {
	taken := map[*unit]bool{}
	for _, key := range []func(*unit) string{
		func(u *unit) string { return u.name + "\x00" + compact(u.text) },
		func(u *unit) string { return u.file + "\x00" + u.title() },
		func(u *unit) string { return compact(u.text) },
		func(u *unit) string { return u.file + "\x00" + u.name },
		func(u *unit) string { return u.name },
	} {
		free := map[unitKind]map[string][]*unit{helperUnit: {}, testUnit: {}, groupUnit: {}, tableUnit: {}}
		for _, u := range c.after {
			if !taken[u] {
				free[u.kind][key(u)] = append(free[u.kind][key(u)], u)
			}
		}
		for _, u := range c.before {
			if c.successor[u] != nil {
				continue
			}
			if same := free[u.kind][key(u)]; len(same) > 0 {
				c.successor[u], taken[same[0]], free[u.kind][key(u)] = same[0], true, same[1:]
			}
		}
	}
	gone := slices.DeleteFunc(slices.Clone(c.before), func(u *unit) bool { return u.kind != testUnit || c.successor[u] != nil })
	fresh := slices.DeleteFunc(slices.Clone(c.after), func(u *unit) bool { return u.kind != testUnit || taken[u] })
	for i, j := range pairUp(len(gone), len(fresh), renamedLikeness, func(i, j int) float64 { return gone[i].words.likeness(fresh[j].words) }) {
		c.successor[gone[i]] = fresh[j]
	}
}

// pairUp pairs items of two lists by their indexes, the best scores first. It leaves out pairs that score less than least.
func pairUp(left, right int, least float64, score func(i, j int) float64) map[int]int {
	type pair struct {
		i, j  int
		score float64
	}
	var pairs []pair
	for n := range min(left*right, mostComparisons) {
		if p := (pair{n / right, n % right, score(n/right, n%right)}); p.score >= least {
			pairs = append(pairs, p)
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	partner, taken := map[int]int{}, map[int]bool{}
	for _, p := range pairs {
		if _, paired := partner[p.i]; !paired && !taken[p.j] {
			partner[p.i], taken[p.j] = p.j, true
		}
	}
	return partner
}

// title is a unit's name after those of its groups.
func (u *unit) title() string {
	if u.group == nil {
		return u.name
	}
	return u.group.title() + " " + u.name
}

// weakenedTests finds tests that are deleted, skipped or focused, or that assert less than they did.
func weakenedTests(files []File) bead.Findings {
	c := readTestChange(files)
	var single bead.Findings
	// What happens to many tests of a file at once is one finding.
	type event struct{ file, what string }
	names := map[event][]string{}
	for _, old := range c.before {
		note := func(file, what string) {
			names[event{file, what}] = append(names[event{file, what}], excerpt(old.name))
		}
		now := c.successor[old]
		switch {
		case old.kind == groupUnit:
		case now == nil:
			if old.kind == testUnit && !c.reworked(old) {
				note(old.file, "it deletes tests, or changes them so that no runner takes them")
			}
		case old.kind == testUnit && old.collected && !now.collected:
			note(now.file, "a runner does not take a file of this name, which now holds the tests")
		case old.kind != tableUnit && len(now.skips) > len(old.skips):
			note(now.file, "it adds `"+excerpt(without(now.skips, old.skips, itself)[0])+"`, which skips or excuses")
		default:
			if how := c.assertsLess(old, now); how != "" {
				single = append(single, finding(bead.GuardTests, now.file, "%s %s", excerpt(now.name), how))
			}
		}
	}
	found := c.focus
	for _, e := range slices.SortedFunc(maps.Keys(names), func(a, b event) int { return cmp.Compare(a.file+a.what, b.file+b.what) }) {
		found = append(found, finding(bead.GuardTests, e.file, "%s: %s", e.what, named(names[e])))
	}
	return append(found, single...)
}

// reworked reports whether a test without a successor lives on in others, as when several become the rows of one table.
func (c *testChange) reworked(old *unit) bool {
	// A test that has only lost its mark or its name is still there word for word, as a helper that nothing calls.
	for _, u := range c.after {
		if u.kind == helperUnit && (u.name == old.name && u.file == old.file || strings.Contains(u.text, old.text)) {
			return slices.ContainsFunc(c.after, func(caller *unit) bool { return caller.kind == testUnit && caller.calls(u) > 0 })
		}
	}
	if len(old.assertions) > 0 && !slices.ContainsFunc(old.assertions, func(a assertion) bool { return !c.moved[a.key()] }) {
		return true
	}
	return old.words.shareIn(c.added) >= reworkedShare
}

func (u *unit) calls(helper *unit) int { return strings.Count(u.text, helper.name+"(") }

// assertsLess says how a unit checks less than it did, or returns "".
func (c *testChange) assertsLess(old, now *unit) string {
	if now.cases > 0 && now.cases < old.cases && !c.linesLiveOn(old, now) {
		return "has fewer cases than before"
	}
	lost := slices.DeleteFunc(without(old.assertions, now.assertions, assertion.key), func(a assertion) bool { return c.moved[a.key()] })
	if old.text == now.text || c.moreCalled(now, old) != nil { // a helper may assert in its place
		return ""
	}
	if a := newlyConditional(old.assertions, now.assertions); a != nil {
		return "now asserts `" + excerpt(a.text) + "` only under a condition"
	}
	gained := without(now.assertions, old.assertions, assertion.key)
	if helper := c.moreCalled(old, now); helper != nil && len(gained) == 0 && len(lost) == 0 && !c.linesLiveOn(old, now) {
		return "no longer calls " + helper.name + ", which asserts"
	}
	replacement := pairUp(len(lost), len(gained), 0, func(i, j int) float64 {
		likeness := wordsOf(lost[i].text).likeness(wordsOf(gained[j].text))
		if gained[j].weakerThan(lost[i]) {
			return likeness * 0.7 // in doubt, an assertion was replaced by one as strong
		}
		return likeness
	})
	for i, a := range lost {
		j, replaced := replacement[i]
		switch {
		case replaced && gained[j].weakerThan(a):
			return "loosens `" + excerpt(a.text) + "` to `" + excerpt(gained[j].text) + "`"
		case !replaced && !mergedInto(a, gained):
			return "no longer asserts `" + excerpt(a.text) + "`"
		}
	}
	return ""
}

// newlyConditional returns an assertion that now stands under more `if`s than before wherever it is made, or nil.
func newlyConditional(old, now []assertion) *assertion {
	least := func(all []assertion) map[string]int {
		conditions := map[string]int{}
		for _, a := range all {
			if n, seen := conditions[a.key()]; !seen || a.conditions < n {
				conditions[a.key()] = a.conditions
			}
		}
		return conditions
	}
	before, after := least(old), least(now)
	for _, a := range old {
		if after[a.key()] > before[a.key()] {
			return &a
		}
	}
	return nil
}

// linesLiveOn reports whether the words that a unit has lost are on new lines elsewhere.
func (c *testChange) linesLiveOn(old, now *unit) bool {
	lost := maps.Clone(old.words)
	maps.DeleteFunc(lost, func(word string, _ bool) bool { return now.words[word] })
	return lost.shareIn(c.added) >= reworkedShare
}

// moreCalled returns a helper that asserts, and that one unit calls more often than another. It returns nil if there is none.
func (c *testChange) moreCalled(by, than *unit) *unit {
	for _, u := range c.after {
		if u.kind == helperUnit && len(u.assertions) > 0 && by.calls(u) > than.calls(u) {
			return u
		}
	}
	return nil
}

// mergedInto reports whether one new assertion covers an old one, as when a whole value is compared in place of its fields.
func mergedInto(old assertion, gained []assertion) bool {
	return slices.ContainsFunc(gained, func(a assertion) bool {
		return a.strength == exact && len(a.text) > len(old.text) && wordsOf(old.text).shareIn(wordsOf(a.text)) >= reworkedShare
	})
}
