package runner

import (
	"context"

	"railyard/internal/agent"
	"railyard/internal/proc"
	"railyard/internal/yard"
)

// confine puts the agent in the yard's sandbox, if it has one.
func confine(ctx context.Context, y *yard.Yard, spec *agent.Spec) (err error) {
	program, _ := proc.LookPath(agent.Program(spec.Runtime, spec.Command), spec.Dir, spec.Env) // the start reports a missing one
	spec.Wrapper, err = y.Sandbox(ctx, yard.Cell{Checkout: spec.Dir, Record: spec.Record, Runtime: string(spec.Runtime), Program: program, Link: spec.Link})
	if spec.Wrapper.Argv != nil {
		spec.Sessions = y.Sessions(string(spec.Runtime))
	}
	return err
}
