// Package bead holds the rules about units of work: their statuses, when one
// is ready, which graphs can be finished, and what a failure costs. It does no I/O.
package bead

import "time"

// Bead is a unit of work. Its JSON fields are a contract with users' scripts.
type Bead struct {
	ID          string     `json:"id"`
	Title       string     `json:"title"`
	Description string     `json:"description"`
	Acceptance  string     `json:"acceptance"`
	DesignNotes string     `json:"design_notes"`
	Type        Type       `json:"type"`
	Status      Status     `json:"status"`
	Ready       bool       `json:"ready"`
	Priority    int        `json:"priority"`
	Track       string     `json:"track"`
	Assignee    string     `json:"assignee"`
	Parent      string     `json:"parent"`
	BlockedBy   []string   `json:"blocked_by" gorm:"-"`
	RelatesTo   []string   `json:"relates_to" gorm:"-"`
	Branch      string     `json:"branch"`
	Attempts    int        `json:"attempts"`
	Cycles      int        `json:"cycles"`
	Reason      string     `json:"reason"`
	Phase       Phase      `json:"phase"`
	Summary     string     `json:"summary"`
	Workflow    Workflow   `json:"workflow"`
	Verdict     Verdict    `json:"verdict"`    // the latest one given
	Gate        Gate       `json:"gate"`       // where it waits for a person, if it does
	Iterations  int        `json:"iterations"` // the runs whose agent was started
	KeepPolicy  KeepPolicy `json:"workspace_policy"`
	// Commit is the work as recorded under a valid claim. It is what gets
	// merged, whatever the branch points at by then.
	Commit      string `json:"commit"`
	MergeCommit string `json:"merge_commit"`
	Source      string `json:"source"`       // the file, issue or bd id that it was imported from
	PullRequest string `json:"pull_request"` // its address
	// CostUSD is nil while no run's cost is known.
	CostUSD *float64 `json:"cost_usd" gorm:"-"`
	// UnknownRuns counts the runs whose cost is not known, and so is missing from that.
	UnknownRuns int `json:"unknown_runs" gorm:"-"`
	// APIEquivalent means that a subscription paid for some of that.
	APIEquivalent bool       `json:"api_equivalent" gorm:"-"`
	CreatedBy     string     `json:"created_by"`
	CreatedAt     time.Time  `json:"created_at" gorm:"autoCreateTime:false"`
	UpdatedAt     time.Time  `json:"updated_at" gorm:"autoUpdateTime:false"`
	FinishedAt    *time.Time `json:"finished_at"`
	// Container is true of a bead that only groups others and is never claimed.
	Container bool `json:"container"`
	// These show what Flow holds.
	StackedOn   []string `json:"stacked_on" gorm:"-"`
	Conflicts   int      `json:"conflicts" gorm:"-"`
	FailedTests []string `json:"failed_tests" gorm:"-"`
	Subject     string   `json:"subject" gorm:"-"`
	Findings    Findings `json:"findings" gorm:"-"`
	Explanation string   `json:"explanation" gorm:"-"`

	Inner `json:"-" gorm:"embedded"`
}

// Inner is the yard's own bookkeeping on a bead.
type Inner struct {
	Seq          int64 // age: the number of the event that created it
	Rev          int64
	ChainRank    int // see RankOf
	Flow         Flow
	OpenChildren int
	DoneChildren int
	Claims       int
	Token        string     // the run that holds it; empty for a claim by hand
	NotBefore    *time.Time // back-off
	Evidence     string     // why the last attempt failed, for the next prompt
	Session      string     // an interrupted agent session to resume
	Completed    bool       // `ry complete` was accepted, but the commit is not recorded yet
	Split        bool       // it has gained children since it was last claimed
	Snoozed      bool       // blocked by a person while it had blockers: reopens after them
	SpentOut     float64    // the budget.bead_usd that it used up
	Triage       Triage
	QueueSeq     int64  // place in the merge queue
	Approved     string // the commit that a person approved
	LastRead     string // the commit that a person last approved or sent back
	Candidate    string // the merge commit that is being pushed
	Held         bool   // in the merge queue, but only a person can move it
	Reverts      string // the landed bead that this one undoes
}

// Triage says whether the supervisor has looked at a bead that ran out of attempts.
type Triage string

// The states of triage. The zero value means that none was needed yet.
const (
	TriageDue  Triage = "due"
	TriageDone Triage = "done"
)

// DepType is the kind of link between two beads.
type DepType string

// Only Blocks makes a bead wait.
const (
	Blocks    DepType = "blocks"
	RelatesTo DepType = "relates_to"
)

// Branch names the git branch of a bead.
func Branch(prefix, track, id string) string {
	return prefix + "/" + track + "/" + id
}
