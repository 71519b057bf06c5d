package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// maxMessages bounds what one run may send.
const maxMessages = 50

// send stores a message; one whose Thread names a message is a reply to it.
func (d *Service) send(ctx context.Context, m store.Message) (store.Message, error) {
	if m.Thread == "" {
		if err := d.checkOrder(&m); err != nil {
			return m, err
		}
	}
	if d.Rights == nil {
		return d.store.Send(ctx, m)
	}
	m.From, m.Bead = d.Rights.address(), cmp.Or(m.Bead, d.Rights.Run.Bead)
	d.maskAgents(&m.Subject, &m.Body)
	return d.Rights.send(func() (store.Message, error) { return d.store.Send(ctx, m) })
}

// send counts a run's messages, and refuses one too many.
func (s *Rights) send(send func() (store.Message, error)) (store.Message, error) {
	if len(s.Sent) == maxMessages {
		return store.Message{}, fmt.Errorf("one run may send at most %d messages", maxMessages)
	}
	m, err := send()
	if err == nil {
		s.Sent = append(s.Sent, m)
	}
	return m, err
}

// checkOrder refuses an order that no engine could obey, or that a run has no right to give.
func (d *Service) checkOrder(m *store.Message) error {
	to := strings.ToLower(strings.TrimSpace(m.To))
	toEngines := to == store.Broadcast || store.IsEngine(to)
	switch {
	case toEngines && d.Rights != nil:
		return errors.New("a run may not address engines; write to human, yardmaster or a bead")
	case m.Order() == store.SwitchTrack && (toEngines || strings.HasPrefix(to, bead.IDPrefix)):
		track, err := d.Yard.Config().Track(strings.TrimSpace(m.Body))
		if err != nil {
			return bead.Invalidf("the body of switch-track names the track: %v", err)
		}
		m.Body = track.Name
	}
	return nil
}

// AckArgs name a message and, if it is not its recipient, the reader.
type AckArgs struct{ ID, Reader string }

func (d *Service) ack(ctx context.Context, in AckArgs) (*store.Message, error) {
	if d.Rights != nil {
		in.Reader = d.Rights.address()
	}
	return d.store.Ack(ctx, in.ID, in.Reader)
}

func (d *Service) thread(ctx context.Context, id string) ([]store.Message, error) {
	return d.store.Thread(ctx, id)
}

// InboxArgs name a reader; by default the person, or the run that asks.
type InboxArgs struct {
	Reader string
	All    bool
}

func (d *Service) inbox(ctx context.Context, in InboxArgs) ([]store.Message, error) {
	if d.Rights != nil {
		in.Reader = cmp.Or(in.Reader, d.Rights.address())
	}
	return d.store.Inbox(ctx, cmp.Or(in.Reader, store.Human), in.All)
}
