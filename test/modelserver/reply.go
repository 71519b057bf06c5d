package modelserver

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// call returns the step's tool call, if any, given the name of the shell tool and of its argument.
func (s Step) call(shell, argument string) (tool string, input json.RawMessage) {
	if s.Shell != "" {
		s.Tool, s.Args = shell, map[string]string{argument: s.Shell}
	}
	if s.Args == nil {
		s.Args = struct{}{}
	}
	input, _ = json.Marshal(s.Args)
	return s.Tool, input
}

// writeEvent sends one server-sent event, which need not have a name.
func writeEvent(w http.ResponseWriter, name string, body any) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	data, _ := json.Marshal(body)
	fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
