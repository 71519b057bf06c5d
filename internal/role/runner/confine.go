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
	program, _ := proc.LookPath(spec.Runtime.Profile().Program(spec.Command), spec.Dir, spec.Env) // the start reports a missing one
	spec.Wrapper, err = y.Sandbox.Wrapper(ctx, confine.Use{Checkout: spec.Dir, Record: spec.Record, Runtime: spec.Runtime, Program: program, Link: spec.Link})
	if spec.Wrapper.Argv != nil {
		spec.Sessions = y.Sandbox.Sessions(spec.Runtime)
	}
	return err
}
