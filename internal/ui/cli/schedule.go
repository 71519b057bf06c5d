package cli

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"railyard/internal/store/embedded"
	"railyard/internal/sys/programs"
	"railyard/internal/ui/schedule"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

func (a *app) scheduleCmd() *cobra.Command {
	return noun("schedule", "Have the system fire `ry work` every few minutes", "  ry schedule install", a.scheduleInstallCmd(), a.scheduleRemoveCmd())
}

type scheduleOptions struct {
	shift
	every time.Duration
	with  schedule.Kind
	print bool
}

func (a *app) scheduleInstallCmd() *cobra.Command {
	o := &scheduleOptions{shift: shift{app: a}}
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install a systemd user timer, a launchd agent or a cron line",
		Long: `Have the system's scheduler run "ry work" with this shell's PATH, and its choice
of provider and proxy. The job is named after the first yard, and installing again
replaces it. It gets no keys or tokens from this shell; those belong in the vault
("ry secret").`,
		Example: "  ry schedule install\n  ry schedule install --every 15m --engines 2 --config ~/shop --config ~/blog --print",
		Args:    takes(0, 0),
		RunE:    a.outsideRun(func(cmd *cobra.Command, _ []string) error { return o.install(cmd.Context()) }),
	}
	shiftFlags(cmd, &o.shift)
	f := cmd.Flags()
	f.Var(parsed(&o.Engines, atLeast(1)), "engines", "run exactly `N` engines (default: every slot)")
	f.Var(parsed(&o.every, parseDuration).or("5m"), "every", "fire at this `interval`")
	f.Var(parsed(&o.with, schedule.ParseKind), "with", "the `scheduler`: systemd, launchd or cron (default: this machine's)")
	f.BoolVar(&o.print, "print", false, "show the job, and install nothing")
	return cmd
}

func jobName(y *yard.Yard) string { return "railyard-" + y.State.ID }

func scheduleLog(y *yard.Yard) string { return y.State.LogFile("schedule") }

func (o *scheduleOptions) job(yards []*yard.Yard) (schedule.Job, error) {
	ry, err := programs.Find("ry")
	argv := slices.Concat([]string{ry, "work"}, flagIf(o.Engines > 0, "--engines", strconv.Itoa(o.Engines)), flagIf(o.limit > 0, "--limit", strconv.Itoa(o.limit)))
	for _, y := range yards {
		argv = append(argv, "--config", y.Config().Path)
	}
	return schedule.Job{Name: jobName(yards[0]), Argv: argv, Env: schedule.Environment(ry), Every: o.every, Log: scheduleLog(yards[0])}, err
}

func (o *scheduleOptions) install(ctx context.Context) error {
	yards := o.locate()
	if o.failures != nil {
		return o.failures
	}
	job, err := o.job(yards)
	if err != nil {
		return err
	}
	if o.with == "" {
		o.with = schedule.Detect(ctx)
	}
	plan, err := o.with.Plan(job)
	if err != nil {
		return err
	}
	if o.print {
		return o.show(plan, func() { o.drawJob(plan) })
	}
	if err := plan.Install(ctx); err != nil {
		return err
	}
	return o.show(plan, func() {
		o.done("Installed the %s job %s; %s", plan.Scheduler, plan.Name, plan.Caveat)
		o.line("Its output: %s", plan.Output)
		for _, name := range job.Lacking(credentialVariables(yards)) {
			o.warn(name+" is set in this shell, and the job will not have it", "if it is needed, store it with `ry secret set` and name it in the config")
		}
	})
}

// drawJob prints a lone file bare, so that it can be piped.
func (a *app) drawJob(plan schedule.Plan) {
	for _, file := range plan.Files {
		if len(plan.Files) > 1 {
			a.line("%s", dim.of("# "+file.Path))
		}
		a.block("", file.Content)
	}
}

// credentialVariables lists the variables from which the yards would take credentials.
func credentialVariables(yards []*yard.Yard) []string {
	names := []string{embedded.EnvPassword, "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}
	for _, y := range yards {
		for _, a := range ops.Agents(y.Config()) {
			names = slices.Concat(names, a.Env, a.Runtime.Profile().KeyVariables())
		}
	}
	return names
}

func (a *app) scheduleRemoveCmd() *cobra.Command {
	s := &shift{app: a}
	cmd := &cobra.Command{
		Use:     "remove",
		Short:   "Remove the job that is named after this yard",
		Example: "  ry schedule remove",
		Args:    takes(0, 0),
		RunE: a.outsideRun(func(cmd *cobra.Command, _ []string) error {
			// A broken config must not keep its user from switching the job off.
			y, err := yard.LocateRunning(optional(s.configs))
			if err != nil {
				return err
			}
			from, err := schedule.Remove(cmd.Context(), jobName(y))
			if err != nil {
				return err
			}
			return a.show(map[string][]schedule.Kind{"removed": from}, func() {
				if len(from) == 0 {
					a.line("%s", dim.of("No job is named after this yard."))
				}
				for _, kind := range from {
					a.done("Removed the %s job %s", kind, jobName(y))
				}
			})
		}),
	}
	configsFlag(cmd, s)
	return cmd
}
