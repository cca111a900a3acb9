package stream

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

// maxLogs is how many of the newest entries one event carries.
const maxLogs = 200

// sender writes server-sent events, until one fails.
type sender struct {
	w      http.ResponseWriter
	failed error
}

// send gives an event a value's JSON for its data.
func (s *sender) send(event string, value any) {
	data, _ := json.Marshal(value) // plain data
	control := http.NewResponseController(s.w)
	if s.failed == nil {
		_ = control.SetWriteDeadline(time.Now().Add(answerLimit))
		_, s.failed = fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", event, data)
	}
	if s.failed == nil {
		s.failed = control.Flush()
	}
}

// streaming admits a viewer to a route of server-sent events, if there is room.
func (v *Viewer) streaming(serve func(*sender, *http.Request, Session)) route {
	return func(w http.ResponseWriter, r *http.Request, s Session) {
		defer v.viewers.Add(-1)
		if v.viewers.Add(1) > maxViewers {
			http.Error(w, fmt.Sprintf("at most %d viewers at once", maxViewers), http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		serve(&sender{w: w}, r, s)
	}
}

// now is a channel that is ready at once.
var now = func() <-chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// events sends a program "frame", "run", "page" and "logs" events, for as long as the session's browser is open.
func (v *Viewer) events(out *sender, r *http.Request, s Session) {
	src := s.Source
	frames, leave := v.cameras.join(src)
	defer leave()
	newFrame, newProgress := now, now
	refresh := time.NewTimer(0)
	defer refresh.Stop()
	for lastID := 0; out.failed == nil; {
		select {
		case <-r.Context().Done():
			return
		case <-newFrame:
			var jpeg []byte
			jpeg, newFrame = frames.get()
			if jpeg != nil {
				out.send("frame", jpeg)
			}
		case <-newProgress:
			var h history
			h, newProgress = src.Feed.history.get()
			out.send("run", h.current.progress.hidden(src.Redact))
		case <-refresh.C:
			if v.find(s.Name).Source != src {
				return
			}
			var place struct {
				Title string `json:"title"`
				URL   string `json:"url"`
			}
			place.URL, place.Title = src.Page()
			out.send("page", place)
			if logs := src.Logs(lastID); len(logs) > 0 {
				lastID = logs[len(logs)-1].ID
				out.send("logs", textkit.Last(logs, maxLogs))
			}
			refresh.Reset(time.Duration(v.interval.Load()))
		}
	}
}

// hidden returns a run's progress as JSON, without secrets. hide may be nil.
func (p progress) hidden(hide func(string) string) json.RawMessage {
	// Known secrets go first: a guess that took part of one would leave the rest unknown.
	if hide != nil {
		p.Goal = hide(p.Goal)
	}
	p.Goal = redact.Told(p.Goal)
	data, _ := redact.JSON(p, hide, "status") // plain data
	return data
}
