package runner

import (
	"railyard/internal/agent"
	"railyard/internal/role/prompt"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/sys/loop"
)

// handsIn reports whether the agent's last message carries its work.
func (s *Session) handsIn() bool {
	return s.job.ReadOnly && s.profile().HandsIn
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
	return store.RetryWhileUnavailable(s.ctx, func() error {
		used, err := s.yard.Store.SessionTokens(s.ctx, spec.Resume)
		spec.Earlier = agent.Usage{Input: used.InputTokens, Output: used.OutputTokens, Cached: used.CachedTokens, CostUSD: used.CostUSD}
		return err
	})
}

// takeFinal checks the last message of an agent that ended by itself, and notes any fault in the ending.
func (s *Session) takeFinal(e *Ending) {
	if !s.handsIn() || e.Status != bead.RunUnfinished {
		return
	}
	ctx, cancel := loop.CleanupContext(s.ctx)
	defer cancel()
	if err := store.RetryWhileUnavailable(ctx, func() error { return s.job.Service.TakeFinal(ctx, workflow.Final(e.Final)) }); err != nil {
		e.Refused, e.Cause = true, "the final message was refused: "+err.Error()
		s.job.Log.Add(store.LogNotice, e.Cause, "")
		s.job.Show(e.Cause)
	}
}
