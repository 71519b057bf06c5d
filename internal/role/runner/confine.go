package runner

import (
	"context"

	"railyard/internal/agent"
	"railyard/internal/sys/proc"
	"railyard/internal/yard"
	"railyard/internal/yard/confine"
)

// putInSandbox puts the agent in the yard's sandbox, if it has one. Unless it fails, leave must be called once the agent has ended.
func putInSandbox(ctx context.Context, y *yard.Yard, spec *agent.Spec) (leave func(), err error) {
	profile := spec.Runtime.ProfileFor(spec.Command)
	program, _ := proc.LookPath(profile.Program(spec.Command), spec.Dir, spec.Env) // the start reports a missing one
	leave, err = y.Sandbox.ShareLogin(profile)
	if err != nil {
		return nil, err
	}
	spec.Wrapper, err = y.Sandbox.Wrapper(ctx, confine.Use{Checkout: spec.Dir, Record: spec.Record, Profile: profile, Program: program, Link: spec.Link})
	if err != nil {
		leave()
		return nil, err
	}
	if spec.Wrapper.Argv != nil {
		spec.Sessions = y.Sandbox.Sessions(profile)
	}
	return leave, nil
}
