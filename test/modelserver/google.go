package modelserver

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// google is the Gemini API, which Gemini CLI calls.
type google struct{}

// route answers the question that comes first when no model is named.
const route = `{"complexity_reasoning":"scripted","complexity_score":1}`

func (google) parse(body []byte, from *http.Request) (Request, error) {
	type message struct {
		Role  string
		Parts content
	}
	var wire struct {
		SystemInstruction message
		Contents          []message
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
	}
	err := json.Unmarshal(body, &wire)
	model, method, _ := strings.Cut(from.PathValue("call"), ":")
	r := Request{Model: model, routing: method != "streamGenerateContent"}
	r.instruct(wire.SystemInstruction.Parts)
	for _, group := range wire.Tools {
		for _, tool := range group.FunctionDeclarations {
			r.Tools = append(r.Tools, tool.Name)
		}
	}
	for _, m := range wire.Contents {
		r.add(m.Role == "model", m.Parts)
	}
	return r, err
}

type googleAnswer struct {
	Candidates [1]struct {
		Content struct {
			Role  string       `json:"role"`
			Parts []googlePart `json:"parts"`
		} `json:"content"`
		FinishReason string `json:"finishReason,omitempty"`
	} `json:"candidates"`
	Usage *googleUsage `json:"usageMetadata,omitempty"`
}

type googlePart struct {
	Text string      `json:"text,omitempty"`
	Call *googleCall `json:"functionCall,omitempty"`
}

type googleCall struct {
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type googleUsage struct {
	Prompt   int `json:"promptTokenCount"`
	Cached   int `json:"cachedContentTokenCount"`
	Answer   int `json:"candidatesTokenCount"`
	Thoughts int `json:"thoughtsTokenCount"`
	Total    int `json:"totalTokenCount"`
}

func newGoogleAnswer(parts ...googlePart) (a googleAnswer) {
	a.Candidates[0].Content.Role, a.Candidates[0].Content.Parts = "model", parts
	return a
}

// reply streams the text word by word, and spends half of the output on thinking.
func (google) reply(w http.ResponseWriter, r Request, step Step) {
	var parts []googlePart
	for word := range strings.SplitAfterSeq(step.Text, " ") {
		if word != "" {
			parts = append(parts, googlePart{Text: word})
		}
	}
	if tool, input := step.call("run_shell_command", "command"); tool != "" {
		parts = append(parts, googlePart{Call: &googleCall{tool, input}})
	}
	if r.routing {
		writeJSON(w, http.StatusOK, newGoogleAnswer(parts...))
		return
	}
	for i, part := range parts {
		a := newGoogleAnswer(part)
		if i == len(parts)-1 && !step.Hang {
			a.Candidates[0].FinishReason = "STOP"
			a.Usage = &googleUsage{InputTokens + CachedTokens, CachedTokens, OutputTokens / 2, OutputTokens / 2, InputTokens + CachedTokens + OutputTokens}
		}
		writeEvent(w, "", a)
	}
}

var googleStatuses = map[int]string{
	http.StatusBadRequest:         "INVALID_ARGUMENT",
	http.StatusUnauthorized:       "UNAUTHENTICATED",
	http.StatusNotFound:           "NOT_FOUND",
	http.StatusTooManyRequests:    "RESOURCE_EXHAUSTED",
	http.StatusServiceUnavailable: "UNAVAILABLE",
}

func (google) refuse(w http.ResponseWriter, step Step) {
	type problem struct {
		Code    int    `json:"code"`
		Status  string `json:"status"`
		Message string `json:"message"`
	}
	status := cmp.Or(step.Code, googleStatuses[step.Status], "INTERNAL")
	writeJSON(w, step.Status, map[string]problem{"error": {step.Status, status, cmp.Or(step.Text, "scripted "+status)}})
}
