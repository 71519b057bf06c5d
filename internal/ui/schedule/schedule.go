// Package schedule has the system's own scheduler fire `ry work`: a systemd
// user timer, a launchd agent or a line in the user's crontab.
package schedule

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"railyard/internal/sys/suggest"
)

// Kind names a scheduler.
type Kind string

// The schedulers.
const (
	Systemd Kind = "systemd"
	Launchd Kind = "launchd"
	Cron    Kind = "cron"
)

var kinds = []Kind{Systemd, Launchd, Cron}

// scheduler is everything that differs between the kinds.
type scheduler interface {
	plan(j Job) (Plan, error)
	// install replaces any job of the same name.
	install(ctx context.Context, p Plan) error
	// remove reports whether there was such a job.
	remove(ctx context.Context, name string) (bool, error)
}

var schedulers = map[Kind]scheduler{Systemd: systemd{}, Launchd: launchd{}, Cron: cron{}}

// Plan is a job in one scheduler's own terms.
type Plan struct {
	Name      string `json:"name"`
	Scheduler Kind   `json:"scheduler"`
	Files     []File `json:"files"`
	// Output says where the job's output goes, and Caveat when it does not run.
	Output string `json:"output"`
	Caveat string `json:"caveat"`
}

// File is a file that a scheduler reads, or with the path "crontab" a line for that.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// ParseKind reads a scheduler's name in any letter case.
func ParseKind(text string) (Kind, error) {
	kind := Kind(strings.ToLower(text))
	if !slices.Contains(kinds, kind) {
		return "", errors.New(suggest.Hint(text, []string{string(Systemd), string(Launchd), string(Cron)}))
	}
	return kind, nil
}

// Detect names the scheduler that suits this machine.
func Detect(ctx context.Context) Kind {
	if runtime.GOOS == "darwin" {
		return Launchd
	}
	// Containers and some logins have the program and no manager for it to talk to.
	if systemctl(ctx, "show-environment") == nil {
		return Systemd
	}
	return Cron
}

// Plan puts a job in the scheduler's terms. It changes nothing.
func (k Kind) Plan(j Job) (Plan, error) {
	if err := j.check(); err != nil {
		return Plan{}, err
	}
	p, err := schedulers[k].plan(j)
	p.Name, p.Scheduler = j.Name, k
	return p, err
}

// Install makes the plan the only job of its name, in any scheduler.
func (p Plan) Install(ctx context.Context) error {
	if err := schedulers[p.Scheduler].install(ctx, p); err != nil {
		return fmt.Errorf("install the %s job: %w; mend that, or choose another scheduler with --with", p.Scheduler, err)
	}
	// Another scheduler may be closed to this user. If it does fire too, the second `ry work` leaves.
	_, _ = remove(ctx, p.Name, slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool { return k == p.Scheduler }))
	return nil
}

// Remove takes the job of that name from every scheduler, and names those that had it.
func Remove(ctx context.Context, name string) ([]Kind, error) { return remove(ctx, name, kinds) }

func remove(ctx context.Context, name string, from []Kind) (had []Kind, failures error) {
	had = []Kind{}
	for _, k := range from {
		found, err := schedulers[k].remove(ctx, name)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("remove the %s job: %w", k, err))
		} else if found {
			had = append(had, k)
		}
	}
	return had, failures
}

// refusal is a scheduler's program failing, in its own words.
type refusal struct {
	command, said string
	cause         error
}

func (r *refusal) Error() string {
	return fmt.Sprintf("`%s`: %s", r.command, cmp.Or(r.said, r.cause.Error()))
}

func (r *refusal) Unwrap() error { return r.cause }

func run(ctx context.Context, stdin string, argv ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(cmd.Environ(), "LC_ALL=C")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", &refusal{strings.Join(argv, " "), strings.TrimSpace(stderr.String()), err}
	}
	return stdout.String(), nil
}
