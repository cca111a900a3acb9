package devtools

import (
	"context"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

// tap keeps one target's events of one name.
type tap struct {
	session target.SessionID
	event   cdproto.MethodType
	limit   int

	mu    sync.Mutex
	heard []Raw
}

func (t *tap) hear(msg *cdproto.Message) {
	if t == nil || msg.SessionID != t.session || msg.Method != t.event {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.heard) < t.limit {
		t.heard = append(t.heard, msg.Params)
	}
}

// Enable turns a domain on, and returns up to limit of the events with which it lists what it has.
// The target must be in a lane, and a lane takes one such call at a time.
func Enable[E any](ctx context.Context, t Target, enable cdp.Command[cdp.Empty, cdp.Empty], event cdproto.MethodType, limit int) ([]E, error) {
	listening := &tap{session: t.Session, event: event, limit: limit}
	t.lane.tap.Store(listening)
	defer t.lane.tap.Store(nil)
	if _, err := Call(ctx, t, enable, cdp.Empty{}); err != nil {
		return nil, err
	}
	listening.mu.Lock()
	defer listening.mu.Unlock()
	events := make([]E, len(listening.heard))
	for i, params := range listening.heard {
		if err := Decode(params, &events[i]); err != nil {
			return nil, err
		}
	}
	return events, nil
}
