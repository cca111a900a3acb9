package transport

import (
	"context"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/stream"
)

// viewer is the live view. It has its own lock, so it answers during a run.
type viewer struct {
	feed stream.Feed

	mu sync.Mutex
	// source is nil while no browser is open.
	source   *stream.Source
	interval time.Duration
	live     *stream.Viewer
}

// streamData is jev_stream's structuredContent.
type streamData struct {
	Active bool   `json:"active"`
	URL    string `json:"url,omitempty"`
}

// stream is jev_stream.
func (s *toolServer) stream(_ context.Context, _ *call, in streamInput) (*mcp.CallToolResult, error) {
	v := &s.viewer
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.source == nil {
		return nil, errNoBrowser
	}
	switch in.Action {
	case "start":
		if in.IntervalMS != nil {
			v.interval = time.Duration(*in.IntervalMS) * time.Millisecond
		}
		if err := v.start(); err != nil {
			return nil, err
		}
	case "stop":
		v.stop()
	}
	if v.live == nil {
		return reply{data: streamData{}, text: "The live view is not active."}.result(), nil
	}
	return reply{data: streamData{Active: true, URL: v.live.URL()}, text: "The live view is active, for the user to open: " + v.live.URL()}.result(), nil
}

// attach points the view at a new browser, and starts it if the settings say so.
func (v *viewer) attach(c *call, b *browser, redactor *redact.Redactor) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.interval = time.Duration(b.settings.Stream.IntervalMS) * time.Millisecond
	v.source = &stream.Source{
		Feed: &v.feed, Watch: b.Watch, Screenshot: b.Screenshot,
		Page: func() (url, title string) {
			state := b.State()
			return redactor.String(state.URL), redactor.String(state.Title)
		},
		Logs: func(afterID int) []session.LogEntry {
			entries, _ := b.Logs(afterID)
			return entries
		},
	}
	if !b.settings.Stream.Enabled {
		return
	}
	if err := v.start(); err != nil {
		c.notes = append(c.notes, "The live view did not start: "+err.Error())
		return
	}
	c.notes = append(c.notes, "Live view: "+v.live.URL())
}

// detach ends the view, after which its browser may be closed.
func (v *viewer) detach() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.stop()
	v.source = nil
}

func (v *viewer) start() (err error) {
	if v.live != nil {
		v.live.SetInterval(v.interval)
		return nil
	}
	v.live, err = stream.Start(*v.source, v.interval)
	return err
}

func (v *viewer) stop() {
	if v.live != nil {
		_ = v.live.Close() // Its listener is gone either way.
		v.live = nil
	}
}
