package notify

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
)

// maxText keeps a notice within what chat services show in one message.
const maxText = 1800

// Notice is one thing that a person is told. A command gets it as JSON.
type Notice struct {
	ID    int64           `json:"id"` // the event's number, which a repeat shares
	Event config.Occasion `json:"event"`
	Yard  string          `json:"yard"`
	Bead  string          `json:"bead"`
	Text  string          `json:"text"`
	At    time.Time       `json:"at"`
}

// describe puts a piece of news in words. It has no occasion if it is not worth telling.
func describe(item store.NewsItem) (occasion config.Occasion, text string) {
	m, b := item.Message, item.Bead
	if m == nil {
		return config.OnEpic, fmt.Sprintf("The epic %s (%s) is done.", b.ID, b.Title)
	}
	topic, detail := lifecycle.ParseSubject(m.Subject)
	switch own := m.From == store.Yardmaster; {
	case own && topic == lifecycle.TopicAlert && alert.Kind(detail) == alert.Undelivered:
		return "", ""
	case own && topic == lifecycle.TopicAlert:
		return config.OnAlert, fmt.Sprintf("Alert (%s): %s", detail, m.Body)
	case own && topic == lifecycle.TopicReview && b != nil:
		if b.Status != bead.Review {
			return "", ""
		}
		return config.OnApproval, m.Body
	case m.Subject == store.Question && b != nil:
		return config.OnQuestion, fmt.Sprintf("%s (%s) has a question; `ry say %[1]s \"…\"` answers it.\n%[3]s", b.ID, b.Title, m.Body)
	case m.From == store.Human, m.Subject == store.Remark:
		return "", ""
	}
	return config.OnMessage, fmt.Sprintf("From %s: %s\n%s", cmp.Or(m.Role, m.From), m.Subject, m.Body)
}

// inert makes text that users and agents wrote safe to pass on. A zero-width space disables @here, <!channel> and
// <@U123> in whichever chat the text ends up in.
func inert(text string) string {
	letters := []rune(strings.TrimSpace(safetext.Text(text)))
	if len(letters) > maxText {
		letters = append(letters[:maxText], '…')
	}
	return strings.NewReplacer("@", "@\u200b", "<!", "<\u200b!").Replace(string(letters))
}
