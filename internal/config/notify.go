package config

import (
	"net/url"
	"slices"
	"strings"
)

// Occasion is a kind of thing that a person is notified of.
type Occasion string

// The occasions. OnMessage is whatever else reaches the person's inbox, such as a blocked bead.
const (
	OnAlert    Occasion = "alert"
	OnApproval Occasion = "approval"
	OnQuestion Occasion = "question"
	OnEpic     Occasion = "epic"
	OnMessage  Occasion = "message"
)

// Choices lists the values that a file may give.
func (Occasion) Choices() []string { return names(OnAlert, OnApproval, OnQuestion, OnEpic, OnMessage) }

// Target is one place that notifications go: a webhook, by address or by secret, or a command.
type Target struct {
	Webhook       string     `json:"webhook,omitzero"`
	WebhookSecret string     `json:"webhook_secret,omitzero"`
	Command       string     `json:"command,omitzero"` // a line for sh -c
	Events        []Occasion `json:"events,omitzero"`  // none is all
}

// Wants reports whether the target is to hear of an occasion.
func (t Target) Wants(o Occasion) bool { return len(t.Events) == 0 || slices.Contains(t.Events, o) }

// IsWebAddress reports whether text is an http or https URL.
func IsWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http")
}

func (k *checker) notify() {
	seen := map[[3]string]bool{}
	for i, t := range k.Notify {
		at, ways := k.root.Key("notify").Index(i), [3]string{t.Webhook, t.WebhookSecret, strings.TrimSpace(t.Command)}
		switch given := slices.DeleteFunc(slices.Clone(ways[:]), func(way string) bool { return way == "" }); {
		case len(given) != 1:
			k.fail(at, "an entry of notify takes exactly one of webhook_secret, webhook and command; give each its own entry")
		case seen[ways]:
			k.fail(at, "this entry of notify repeats an earlier one; list all its events in one")
		case t.Webhook != "" && !IsWebAddress(t.Webhook):
			k.fail(at.Key("webhook"), "webhook must be an http or https address; for the name of a secret, write `webhook_secret:`")
		}
		seen[ways] = true
		k.secretName(at.Key("webhook_secret"), t.WebhookSecret)
	}
}
