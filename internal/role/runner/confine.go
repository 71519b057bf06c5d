package runner

import (
	"context"

	"railyard/internal/agent"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
	"railyard/internal/yard/confine"
)

// putInSandbox puts the agent in the yard's sandbox, if it has one.
func putInSandbox(ctx context.Context, y *yard.Yard, spec *agent.Spec) (err error) {
	profile := spec.Runtime.ProfileFor(spec.Command)
	program, _ := proc.LookPath(profile.Program(spec.Command), spec.Dir, spec.Env) // the start reports a missing one
	spec.Wrapper, err = y.Sandbox.Wrapper(ctx, confine.Use{Checkout: spec.Dir, Record: spec.Record, Profile: profile, Program: program, Link: spec.Link})
	if spec.Wrapper.Argv != nil {
		spec.Sessions = y.Sandbox.Sessions(profile)
	}
	return err
}
