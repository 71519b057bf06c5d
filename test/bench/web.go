package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/statedir"
)

// site is a rig with a dashboard, and a connection to its database that goes around the store.
type site struct {
	*rig
	statedir.Dashboard
	db *sql.DB
}

func (b *bench) withSite(ctx context.Context, measure func(*site) ([]row, error)) ([]row, error) {
	return withRig(ctx, b, setup{}, func(r *rig) ([]row, error) {
		info, login := r.yard.Database(), mysql.NewConfig()
		login.User, login.Passwd, login.DBName = info.User, info.Password, r.yard.Config().Database()
		login.Net, login.Addr = "tcp", net.JoinHostPort(info.Host, strconv.Itoa(info.Port))
		db, err := sql.Open("mysql", login.FormatDSN())
		if err != nil {
			return nil, err
		}
		defer db.Close()
		s := &site{rig: r, db: db}
		out, stop, err := r.spawn(ctx, "web", "--port=0", "--json")
		if err != nil {
			return nil, err
		}
		defer stop()
		if err := json.NewDecoder(out).Decode(&s.Dashboard); err != nil {
			return nil, fmt.Errorf("`ry web` printed no address: %w", err)
		}
		return measure(s)
	})
}

// spawn runs `ry` until it is stopped.
func (r *rig) spawn(ctx context.Context, args ...string) (out io.Reader, stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, "ry", args...)
	cmd.Dir, cmd.WaitDelay = r.dir, time.Minute
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err = cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	return out, func() { cancel(); _ = cmd.Wait() }, err
}

func (s *site) get(ctx context.Context, path string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%s answered %s", path, response.Status), response.Body.Close())
	}
	return response.Body, nil
}

func (s *site) drain(ctx context.Context, path string) error {
	body, err := s.get(ctx, path)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, body)
	return errors.Join(err, body.Close())
}

// pages measures every page of a yard with many beads, half of which have landed after one run each.
func pages(ctx context.Context, b *bench) ([]row, error) {
	n := b.openBeads()
	return b.withSite(ctx, func(s *site) ([]row, error) {
		run, err := s.fill(ctx, n)
		if err != nil {
			return nil, err
		}
		var medians []time.Duration
		var slowest time.Duration
		var which string
		for _, path := range []string{
			"/", "/board", "/board?view=list", "/board?view=graph", "/board?q=nowhere", "/beads/" + run.Bead,
			"/runs", "/runs/" + run.ID, "/engines", "/messages", "/workspaces", "/costs", "/costs?by=bead",
		} {
			times, err := sample(b.size(11, 3), func(int) (time.Duration, error) { return timed(func() error { return s.drain(ctx, path) }) })
			if err != nil {
				return nil, err
			}
			medians = append(medians, median(times))
			if median(times) > slowest {
				slowest, which = median(times), path
			}
		}
		return []row{{
			work:     fmt.Sprintf("%d pages with %d beads, %d dependencies and %d runs", len(medians), n, 2*n, n/2),
			measured: fmt.Sprintf("%s for the middle one, %s for the slowest (`%s`)", brief(median(medians)), brief(slowest), which),
			target:   "each median ≤ 100 ms",
			verdict:  judge(slowest <= 100*time.Millisecond),
		}}, nil
	})
}

// fill lands one bead, and copies its run and its landing to half of n imported ones, over the last 30 days.
func (s *site) fill(ctx context.Context, n int) (run store.Run, err error) {
	if err := s.script(ctx, "ry bead create --title first", "ry work --engines 1"); err != nil {
		return run, err
	}
	runs, err := ask[[]store.Run](ctx, s.rig, "ry runs")
	if err != nil {
		return run, err
	}
	for _, status := range []bead.Status{bead.Done, bead.Open} {
		if _, err := s.load(ctx, tangle(n/2, status)); err != nil {
			return run, err
		}
	}
	var columns string
	err = s.db.QueryRowContext(ctx, "SELECT GROUP_CONCAT(CONCAT('r.`', column_name, '`') ORDER BY ordinal_position) FROM information_schema.columns"+
		" WHERE table_schema = DATABASE() AND table_name = 'runs'").Scan(&columns)
	if err != nil {
		return run, err
	}
	columns = strings.NewReplacer("r.`id`", "CONCAT('run-', b.seq)", "r.`seq`", "b.seq", "r.`bead`", "b.id", "r.`cost_usd`", "b.seq % 100 / 50",
		"r.`day`", "DATE_FORMAT(b.finished_at, '%Y-%m-%d')", "r.`started_at`", "b.finished_at", "r.`ended_at`", "b.finished_at").Replace(columns)
	for _, statement := range []string{
		"UPDATE beads SET claims = 1, merge_commit = SHA1(id), finished_at = NOW() - INTERVAL seq % 30 DAY WHERE status = 'done' AND claims = 0",
		"INSERT INTO runs SELECT " + columns + " FROM beads b, (SELECT * FROM runs LIMIT 1) r WHERE b.status = 'done' AND b.title <> 'first'",
	} {
		if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return run, err
		}
	}
	return runs[0], nil
}
