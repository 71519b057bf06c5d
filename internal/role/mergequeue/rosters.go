package mergequeue

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"railyard/internal/rules/testreport"
	"railyard/internal/rules/train"
	"railyard/internal/sys/atomicfile"
	"railyard/internal/yard/suite"
)

// Rosters remembers which tests each suite ran on the trees of the line. It is safe for concurrent use.
type Rosters struct {
	// Dir keeps each suite's names from its last landing, so that a new yardmaster need not test the base to learn them.
	Dir string

	mu    sync.Mutex
	known map[rosterKey]roster
}

type rosterKey struct {
	tree  train.Tree
	suite train.Suite
}

// roster is the tests that a run of a whole suite has named.
type roster struct {
	tests []testreport.Test
	whole bool // no other test ran
}

// note takes the end of a run. Of a run that failed, only the failed tests are known: those that someone may try to hide.
func (r *Rosters) note(trial train.Trial, passed []testreport.Test, outcome error) {
	now := roster{passed, passed != nil}
	if failure, ok := errors.AsType[*suite.Failure](outcome); ok {
		for _, f := range failure.Tests {
			now.tests = append(now.tests, f.Test)
		}
	} else if outcome != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.known == nil {
		r.known = map[rosterKey]roster{}
	}
	if key := (rosterKey{trial.Tree, trial.Suite}); trial.Whole() && !r.known[key].whole {
		r.known[key] = now
	}
}

func (r *Rosters) of(tree train.Tree, s train.Suite) (roster, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found, known := r.known[rosterKey{tree, s}]
	return found, known
}

func (r *Rosters) keepOnly(wanted func(train.Tree) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.known, func(key rosterKey, _ roster) bool { return !wanted(key.tree) })
}

func (r *Rosters) file(s train.Suite) string { return filepath.Join(r.Dir, string(s)+".json") }

// land stores the names of a tree that has landed.
func (r *Rosters) land(tree train.Tree, s train.Suite) error {
	found, _ := r.of(tree, s)
	if !found.whole {
		return nil
	}
	data, _ := json.Marshal(found.tests) // plain text
	return errors.Join(os.MkdirAll(r.Dir, 0o700), atomicfile.Write(r.file(s), data, atomicfile.Options{}))
}

// landed returns the names that land has stored, or nil.
func (r *Rosters) landed(s train.Suite) (tests []testreport.Test) {
	data, _ := os.ReadFile(r.file(s)) // without it, the base is tested
	if json.Unmarshal(data, &tests) != nil {
		return nil
	}
	return tests
}
