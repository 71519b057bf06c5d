package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func (a *app) sqlCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "sql QUERY",
		Short: "Run a read-only query",
		Long:  "Run one SELECT, SHOW, DESCRIBE or EXPLAIN (- reads it from stdin). With --json, each row is an object.",
		Example: `  ry db sql "SHOW TABLES"
  ry db sql "SELECT track, COUNT(*) AS n FROM beads GROUP BY track" --json`,
		Args: takes(1, 1),
		RunE: a.withService(a.query),
	}
}

func (a *app) query(ctx context.Context, d *ops.Service, args []string) error {
	statement, err := textOrStdin(args[0])
	if err != nil {
		return err
	}
	answer, err := d.Query(ctx, statement)
	if err != nil {
		return err
	}
	return showList(a.printer, rowObjects(answer), "No rows.", func([]map[string]json.RawMessage) {
		t := newTable(answer.Columns...)
		for _, row := range answer.Rows {
			cells := make([]any, len(row))
			for i, cell := range row {
				cells[i] = dim.of("NULL")
				if cell != nil {
					cells[i] = *cell
				}
			}
			t.row(cells...)
		}
		a.table(t)
	})
}

// rowObjects keeps numbers as numbers, with all their digits.
func rowObjects(t store.Table) []map[string]json.RawMessage {
	objects := make([]map[string]json.RawMessage, len(t.Rows))
	for n, row := range t.Rows {
		objects[n] = map[string]json.RawMessage{}
		for i, cell := range row {
			value, _ := json.Marshal(cell)
			if cell != nil && t.Numeric[i] && json.Valid([]byte(*cell)) {
				value = []byte(*cell)
			}
			objects[n][t.Columns[i]] = value
		}
	}
	return objects
}
