package mcp

import (
	"context"
	"strings"

	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

type testLogArgs struct {
	named
	After uint32 `json:"after,omitempty" jsonschema:"the number of the last line already read; default 0"`
}

type testLog struct {
	Run  string `json:"test_run"`
	Log  string `json:"log"`
	Last int64  `json:"last_line"`
	More bool   `json:"more"` // a call with after set to last_line gives more
}

// readTestLog reads whole lines, as many as fit in a result.
func readTestLog(ctx context.Context, c ops.Client, in testLogArgs) (testLog, error) {
	var text strings.Builder
	log := testLog{Last: int64(in.After)}
	for next := (ops.TestLogArgs{ID: in.ID, After: log.Last}); ; {
		page, err := ops.TestLog.Call(ctx, c, next)
		if err != nil {
			return log, err
		}
		for _, line := range page.Lines {
			log.More = text.Len() > 0 && text.Len()+len(line.Text) > maxLog
			if log.More {
				break
			}
			text.WriteString(safetext.Text(line.Text) + "\n")
			log.Last = line.Line
		}
		if log.More || len(page.Lines) == 0 {
			log.Run, log.Log = page.Run.ID, text.String()
			return log, nil
		}
		next = page.Next()
	}
}
