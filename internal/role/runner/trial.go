package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"railyard/internal/agent"
	"railyard/internal/agent/agentrpc"
	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/ports"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

const (
	trialBead   = bead.IDPrefix + "trial"
	trialPrompt = "This is a check that you can be started. Run this shell command, do nothing else, and then answer with one word:\n\n" +
		"ry complete " + trialBead + " ok --no-change\n"
	trialTime = 3 * time.Minute
	trialUSD  = 1
)

// Trial is what a trial run has used.
type Trial struct {
	Model   string
	CostUSD *float64 // nil is unknown
	Metered bool     // the program says that it is paid for by the token
}

// Try has an agent call `ry complete`, in a throw-away checkout of the base but otherwise as in a real run. The error says
// why it did not. The run is not stored, so it ignores holds and budgets, and the yard refuses whatever else it would change.
func Try(ctx context.Context, y *yard.Yard, a config.Agent, scratch *repo.Scratch) (Trial, error) {
	if err := Checkout(ctx, y, scratch); err != nil {
		return Trial{}, err
	}
	spec, err := specOf(y, a, scratch.Path(), filepath.Join(filepath.Dir(scratch.Record()), "link"))
	if err != nil {
		return Trial{}, err
	}
	run := &store.Run{ID: store.NewID("run"), Bead: trialBead, Phase: bead.Implement}
	spec.Prompt, spec.MaxUSD, spec.Record = trialPrompt, trialUSD, scratch.Record()
	spec.Env = append(spec.Env, variablesOf(run, "Trial")...)

	completed := false
	service := ops.For(y, y.Store.During(run, run.ID), &ops.Rights{Run: run, Complete: func(context.Context, ops.Completion) (*bead.Bead, error) {
		completed = true
		return &bead.Bead{ID: trialBead, Status: bead.InProgress}, nil
	}})
	o, err := runTrial(ctx, y, spec, service)
	trial := Trial{Model: o.Model, CostUSD: priced(y.Config(), a.Model, o.Usage), Metered: o.Metered}
	switch trouble, known := troubles[o.Ending]; {
	case err != nil:
	case known:
		err = fmt.Errorf(trouble.format+": %s", a.Runtime, y.Secrets.Mask(o.Cause))
	case o.Ending != agent.Finished:
		err = errors.New(y.Secrets.Mask(o.Cause))
	case !completed:
		err = fmt.Errorf("it ended without `ry complete`; see whether its own settings let it run commands\n%s", y.Secrets.Mask(o.Tail))
	}
	return trial, err
}

func runTrial(ctx context.Context, y *yard.Yard, spec agent.Spec, service *ops.Service) (agent.Outcome, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, trialTime, fmt.Errorf("%w after %s", errTimedOut, trialTime))
	defer cancel()
	lease, err := ports.Take()
	if err != nil {
		return agent.Outcome{}, err
	}
	defer lease.Release()
	spec.Env = append(spec.Env, lease.Env()...)
	hangUp, err := agentrpc.Serve(spec.Link, func(request agentrpc.Request) agentrpc.Reply { return service.Answer(ctx, request) })
	if err != nil {
		return agent.Outcome{}, err
	}
	defer hangUp()
	leave, err := putInSandbox(ctx, y, &spec)
	if err != nil {
		return agent.Outcome{}, err
	}
	defer leave()
	run, err := agent.Start(ctx, spec)
	if err != nil {
		return agent.Outcome{}, err
	}
	return run.Wait(), nil
}
