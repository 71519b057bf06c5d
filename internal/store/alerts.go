package store

import (
	"context"
	"slices"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/lifecycle"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Alerts lists the active alerts, oldest first.
func (s *Store) Alerts(ctx context.Context) ([]alert.Alert, error) {
	return read(ctx, s, func(db *gorm.DB, alerts *[]alert.Alert) error { return db.Order("since").Find(alerts).Error })
}

// Raise makes an alert active. It sends a message only if the alert is new.
func (s *Store) Raise(ctx context.Context, scope alert.Scope, kind alert.Kind, message string) error {
	return s.do(ctx, func(t *tx) error { return t.raise(alert.Alert{Scope: scope, Kind: kind, Message: message}) })
}

// Clear ends the alerts of these scopes, where there are any.
func (s *Store) Clear(ctx context.Context, scopes ...alert.Scope) error {
	return s.do(ctx, func(t *tx) error {
		return t.clearWhere(func(a alert.Alert) bool { return slices.Contains(scopes, a.Scope) })
	})
}

// alerts reads the active alerts, at most once per transaction.
func (t *tx) alerts() (_ map[alert.Scope]alert.Alert, err error) {
	if t.standing == nil {
		t.standing, err = readAlerts(t.db)
	}
	return t.standing, err
}

func readAlerts(db *gorm.DB) (map[alert.Scope]alert.Alert, error) {
	var rows []alert.Alert
	err := db.Find(&rows).Error
	standing := map[alert.Scope]alert.Alert{}
	for _, a := range rows {
		standing[a.Scope] = a
	}
	return standing, err
}

func (t *tx) raise(a alert.Alert) error {
	standing, err := t.alerts()
	if err != nil {
		return err
	}
	old := standing[a.Scope]
	a.Message, a.Since = clip(a.Message, 8<<10), old.Since
	if old == a {
		return nil
	}
	if old.Kind != a.Kind {
		a.Since = t.now
		t.log(AlertRaised, "", "%s: %s", a.Kind, a.Message)
		if _, err := t.send(Message{From: Yardmaster, To: Human, Subject: lifecycle.TopicAlert.Subject(string(a.Kind)), Body: a.Message, Priority: 1}); err != nil {
			return err
		}
	} else {
		t.log(AlertChanged, "", "%s: %s", a.Kind, a.Message)
	}
	standing[a.Scope] = a
	return t.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&a).Error
}

func (t *tx) clearWhere(over func(alert.Alert) bool) error {
	standing, err := t.alerts()
	if err != nil {
		return err
	}
	for scope, a := range standing {
		if !over(a) {
			continue
		}
		delete(standing, scope)
		t.log(AlertCleared, "", "%s (%s), after %s", a.Kind, scope, t.now.Sub(a.Since).Round(time.Second))
		t.change.AllEngines = true
		if err := t.db.Delete(&a).Error; err != nil {
			return err
		}
	}
	return nil
}
