package store

import (
	"context"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/alert"
	"railyard/internal/sys/clock"
)

// Process says where a yardmaster or an engine runs.
type Process struct {
	PID      int    `json:"pid" gorm:"column:pid"`
	PIDStart int64  `json:"-" gorm:"column:pid_start"`
	Host     string `json:"host"`
	// Machine tells whose process table PID is in. Host names change and repeat.
	Machine string `json:"-"`
}

// Yard is the one row that holds the yard's identity and wanted state.
type Yard struct {
	ID            int
	SchemaVersion int
	Rev           int64
	Seq           int64 // the number of the last event: unchanged means nothing happened
	Origin        `gorm:"embedded"`
	BaseOverride  string // from `--base`
	Started       bool   // a keeper should keep the wanted engines running
	Paused        bool
	Roaming       bool // idle engines move to tracks that have work and no engine
	DrainAt       *time.Time
	Quota         int // the most beads that this start may take; 0 is no bound
	MasterID      string
	Master        Process `gorm:"embedded;embeddedPrefix:master_"`
	MasterStop    bool
	Now           time.Time `gorm:"->"` // the database's clock
	Wall          time.Time `gorm:"->"` // the same in its time zone
}

// Origin says which repository a database was made for.
type Origin struct {
	YardID      string
	Location    string
	Root        string // the repository's first commit
	DefaultBase string
}

// TableName names Yard's table for GORM.
func (Yard) TableName() string { return "yard" }

// readYard names the one row, since Dolt looks up a key faster than it scans.
func readYard(db *gorm.DB) (Yard, error) {
	var y Yard
	asked := time.Now()
	err := db.Raw("SELECT *, UTC_TIMESTAMP(6) AS `now`, NOW() AS wall FROM yard WHERE id = 1").Scan(&y).Error
	if !y.Now.IsZero() {
		clock.Observe(clock.Reading{Asked: asked, Answered: time.Now(), UTC: y.Now, Wall: y.Wall})
	}
	return y, err
}

// Yard reads the yard's row.
func (s *Store) Yard(ctx context.Context) (Yard, error) {
	y, err := readYard(s.db.WithContext(ctx))
	return y, explain(err)
}

// Seq reads the number of the last event, the cheapest way to learn that nothing changed.
func (s *Store) Seq(ctx context.Context) (seq int64, err error) {
	err = s.pool.QueryRowContext(ctx, "SELECT seq FROM yard WHERE id = 1").Scan(&seq)
	return seq, explain(err)
}

// SetOrigin records the repository, unless the record no longer equals was because someone else has changed it. It
// returns the record that is then stored.
func (s *Store) SetOrigin(ctx context.Context, was, is Origin) (Origin, error) {
	return write(ctx, s, func(t *tx) (Origin, error) {
		if t.yard.Origin == was && was != is {
			t.yard.Origin = is
			t.log(YardChanged, "", "bound to %s", is.Location)
		}
		return t.yard.Origin, nil
	})
}

// Start is the wanted state of a yard that starts.
type Start struct {
	Engines map[string]int
	Roaming bool
	Base    string
	DrainAt *time.Time
}

// Start stores the wanted state, and has everything that was given up on tried again.
func (s *Store) Start(ctx context.Context, want Start) error {
	return s.do(ctx, func(t *tx) error {
		t.yard.Started, t.yard.BaseOverride, t.yard.DrainAt = true, want.Base, want.DrainAt
		t.log(YardChanged, "", "started")
		if err := t.db.Exec("UPDATE tracks SET wanted = 0").Error; err != nil {
			return err
		}
		if err := t.retryGivenUp(); err != nil {
			return err
		}
		if err := t.dropQuota(); err != nil {
			return err
		}
		return t.scale(want.Engines, want.Roaming)
	})
}

// Stop tells every live engine to drain or to stop at once, and tells the keeper to start no more. The order is stored
// on the engines' rows, so it cannot affect a later start.
func (s *Store) Stop(ctx context.Context, how Wanted) error {
	return s.do(ctx, func(t *tx) error {
		t.yard.Started, t.yard.DrainAt, t.yard.Quota = false, nil, 0
		t.yard.MasterStop = how == WantStop
		t.change = Change{AllEngines: true, Yardmaster: true, Keeper: true}
		t.log(YardChanged, "", "told to %s", how)
		return t.db.Model(&Engine{}).Where("live = true AND wanted <> ?", WantStop).Update("wanted", how).Error
	})
}

// Pause holds the whole yard, or lets it go on.
func (s *Store) Pause(ctx context.Context, paused bool) error {
	return s.do(ctx, func(t *tx) error {
		t.yard.Paused = paused
		t.change = Change{AllEngines: true, Yardmaster: true}
		if paused {
			t.log(YardChanged, "", "paused")
			return nil
		}
		t.log(YardChanged, "", "resumed")
		if err := t.db.Model(&Engine{}).Where("live = true AND wanted = ?", WantPause).Update("wanted", WantWork).Error; err != nil {
			return err
		}
		return t.retryGivenUp(alert.RateLimit, alert.ProviderDown)
	})
}
