package web

import (
	"net/http"
	"slices"

	"railyard/internal/rules/lifecycle"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

type messagesView struct {
	Messages []store.Message
	Older    string // where the next page starts
}

// messagesView has a page of the unread messages, in the inbox's order, or of all that the person has sent or been sent.
func (s *server) messagesView(r *http.Request) (v messagesView, err error) {
	before := r.FormValue("before")
	if r.FormValue("all") == "true" {
		v.Messages, err = s.service.Correspondence(r.Context(), before, pageRows+1)
	} else {
		v.Messages, err = s.inbox(r)
		v.Messages = v.Messages[slices.IndexFunc(v.Messages, func(m store.Message) bool { return m.ID == before })+1:]
	}
	if len(v.Messages) > pageRows {
		v.Messages, v.Older = v.Messages[:pageRows], v.Messages[pageRows-1].ID
	}
	return v, err
}

func (s *server) threadView(r *http.Request) ([]store.Message, error) {
	return ops.Thread.Call(r.Context(), s.client, r.PathValue("id"))
}

// awaitsPerson reports whether a message is in the person's inbox and not marked as read.
func awaitsPerson(m store.Message) bool {
	return m.To == store.Human && !m.Acknowledged || m.To == store.Broadcast && !slices.Contains(m.ReadBy, store.Human)
}

// quotesOutput reports whether a message is the yard's own, which has a command's output below its first line and no Markdown.
func quotesOutput(m store.Message) bool {
	topic, _ := lifecycle.ParseSubject(m.Subject)
	return m.From != store.Human && (topic == lifecycle.TopicAlert || topic == lifecycle.TopicBlocked)
}
