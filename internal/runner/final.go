package runner

import (
	"railyard/internal/agent"
	"railyard/internal/prompt"
	"railyard/internal/store"
	"railyard/internal/workflow"
	"railyard/internal/yard"
)

// handsIn reports whether the agent's last message carries its work.
func (s *Session) handsIn() bool {
	return s.job.ReadOnly && agent.HandsIn(agent.Runtime(s.run.Runtime))
}

// unattended completes the spec of an agent that nobody talks to.
func (s *Session) unattended(spec *agent.Spec) error {
	if s.handsIn() {
		ask, err := prompt.Final{Phase: s.run.Phase}.Render()
		if err != nil {
			return err
		}
		spec.Prompt += ask
	}
	if spec.Resume == "" {
		return nil
	}
	return yard.Persist(s.ctx, func() error {
		used, err := s.yard.Store.SessionTokens(s.ctx, spec.Resume)
		spec.Earlier = agent.Usage{Input: used.InputTokens, Output: used.OutputTokens, Cached: used.CachedTokens}
		return err
	})
}

// takeFinal checks the last message of an agent that ended by itself, and notes any fault in the ending.
func (s *Session) takeFinal(e *Ending) {
	if !s.handsIn() || e.Status != store.Unfinished {
		return
	}
	ctx, cancel := Afterwards(s.ctx)
	defer cancel()
	if err := yard.Persist(ctx, func() error { return s.job.Desk.TakeFinal(ctx, workflow.Final(e.Final)) }); err != nil {
		e.Refused, e.Cause = true, "the final message was refused: "+err.Error()
		s.job.Log.Add(store.LogNotice, e.Cause, "")
		s.job.Show(e.Cause)
	}
}
