package doctor

import (
	"context"
	"strings"

	"railyard/internal/yard"
)

// safeguards checks the safeguards that the config uses, and says nothing of the others.
func (e *checkup) safeguards(ctx context.Context, y *yard.Yard) {
	if names := y.Config().SecretNames(); len(names) > 0 {
		e.judge("secrets", y.Secrets.Check(), "the vault has %s", strings.Join(names, ", "))
	}
	if y.Config().Sandbox {
		e.judge("sandbox", y.Sandbox.Check(ctx), "bubblewrap confines agents, setup and tests")
	}
}
