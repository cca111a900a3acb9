package stream

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

// maxLogs is how many of the newest entries one event carries.
const maxLogs = 200

// camera runs one Watch for all viewers, for as long as there is one.
type camera struct {
	watch func(context.Context, func([]byte)) error
	frame latest[[]byte]

	mu      sync.Mutex
	viewers int
	cancel  context.CancelFunc
	filming sync.WaitGroup
}

func (c *camera) join() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.viewers == maxViewers {
		return false
	}
	if c.viewers++; c.viewers == 1 {
		var ctx context.Context
		ctx, c.cancel = context.WithCancel(context.Background())
		c.filming.Go(func() {
			for ctx.Err() == nil {
				// A failure is a tab being replaced or a browser closing. The logs say which.
				_ = c.watch(ctx, c.show)
				select {
				case <-ctx.Done():
				case <-time.After(time.Second):
				}
			}
		})
	}
	return true
}

func (c *camera) leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.viewers--; c.viewers == 0 {
		c.cancel()
		c.filming.Wait()
		c.show(nil)
	}
}

func (c *camera) show(jpeg []byte) { c.frame.update(func(b *[]byte) { *b = jpeg }) }

// events sends one viewer "frame", "run", "page" and "logs" events, each with
// JSON for its data.
func (v *Viewer) events(w http.ResponseWriter, r *http.Request) {
	if !v.camera.join() {
		http.Error(w, fmt.Sprintf("at most %d viewers at once", maxViewers), http.StatusServiceUnavailable)
		return
	}
	defer v.camera.leave()
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	var failed error
	send := func(event string, value any) {
		data, _ := json.Marshal(value) // plain data
		_ = control.SetWriteDeadline(time.Now().Add(answerLimit))
		if _, failed = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, data); failed == nil {
			failed = control.Flush()
		}
	}

	now := make(chan struct{})
	close(now)
	var newFrame, newProgress <-chan struct{} = now, now
	refresh := time.NewTimer(0)
	defer refresh.Stop()
	for lastID := 0; failed == nil; {
		select {
		case <-r.Context().Done():
			return
		case <-newFrame:
			var jpeg []byte
			if jpeg, newFrame = v.camera.frame.get(); jpeg != nil {
				send("frame", jpeg)
			}
		case <-newProgress:
			var p progress
			p, newProgress = v.src.Feed.progress.get()
			send("run", p)
		case <-refresh.C:
			var place struct {
				Title string `json:"title"`
				URL   string `json:"url"`
			}
			place.URL, place.Title = v.src.Page()
			send("page", place)
			if logs := v.src.Logs(lastID); len(logs) > 0 {
				lastID = logs[len(logs)-1].ID
				send("logs", textkit.Last(logs, maxLogs))
			}
			refresh.Reset(time.Duration(v.interval.Load()))
		}
	}
}
