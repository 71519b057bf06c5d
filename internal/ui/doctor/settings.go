package doctor

import (
	"context"
	"strings"

	"railyard/internal/config"
	"railyard/internal/config/detect"
)

// settings lists what `ry init` would write today and the config leaves out.
func (e *checkup) settings(ctx context.Context, c *config.Config) {
	lacking, err := detect.Lacking(ctx, c)
	if len(lacking) == 0 {
		e.judge("settings", err, "the config has a value for each key that `ry init` sets")
		return
	}
	lines := []string{"these values serve better than the defaults. A key that you set, to any value, leaves this list:"}
	for _, s := range lacking {
		lines = append(lines, s.String())
	}
	e.note("settings", Warning, "%s", strings.Join(lines, "\n"))
}
