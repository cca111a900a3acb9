package stream

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/internal/timeline"
)

const (
	// glance is how often a view looks at its browser's condition.
	glance = 250 * time.Millisecond
	// stillAfter is how long after its last frame a picture counts as idle.
	stillAfter = 2 * time.Second
	// leastRest is the least time between two drawings of the runs. A slow drawing is followed by a rest of four times its length.
	leastRest = 50 * time.Millisecond
	// consoleLines is how many errors the console shows, and how many other lines.
	consoleLines = 100
)

// view is what one page of the viewer has been sent.
type view struct {
	viewer *Viewer
	out    *sender
	Session
	condition Condition
	// sent holds the markup of each part, and changed that which has yet to be sent.
	sent, changed map[string]string

	frames *latest[[]byte]
	leave  func()
	// pictured says that a frame has been sent, and movedAt is when another last replaced it.
	pictured bool
	movedAt  time.Time
	// running says that a run or a batch is under way.
	running bool

	console  timeline.Console
	lastLog  int
	loggedAt time.Time
}

// view sends the viewer's page "frame" and "parts" events, through all the browsers of a session.
func (v *Viewer) view(out *sender, r *http.Request, s Session) {
	p := &view{viewer: v, out: out, Session: s, sent: map[string]string{}, changed: map[string]string{}}
	p.frames, p.leave = v.cameras.join(s.Source)
	defer func() { p.leave() }()
	glances := time.NewTicker(glance)
	defer glances.Stop()
	rest := time.NewTimer(0)
	defer rest.Stop()
	newFrame := now
	var newRecord <-chan struct{}
	var drawAt time.Time
	for out.failed == nil {
		select {
		case <-r.Context().Done():
			out.send("end", nil)
			return
		case <-newFrame:
			newFrame = p.sendFrame()
			continue
		case <-newRecord:
			newRecord = nil
			rest.Reset(time.Until(drawAt))
			continue
		case <-rest.C:
			began := time.Now()
			p.look()
			newRecord = p.drawRuns()
			drawAt = time.Now().Add(max(4*time.Since(began), leastRest))
		case <-glances.C:
			if p.followBrowser() {
				newFrame = now
			}
			if p.look() {
				newRecord = now
			}
		}
		p.drawRest()
		if len(p.changed) > 0 {
			out.send("parts", p.changed)
			clear(p.changed)
		}
	}
}

func (p *view) sendFrame() (newer <-chan struct{}) {
	jpeg, newer := p.frames.get()
	if jpeg == nil {
		return newer
	}
	if p.pictured {
		p.movedAt = time.Now()
	}
	p.pictured = true
	p.out.send("frame", jpeg)
	return newer
}

// followBrowser moves on to the session's source if that has been replaced, and reports whether it had.
// The last picture and the console of a browser that was closed stay until there is another.
func (p *view) followBrowser() bool {
	src := p.viewer.find(p.Name).Source
	if src == nil || src == p.Source {
		return false
	}
	p.leave()
	p.Source = src
	p.frames, p.leave = p.viewer.cameras.join(src)
	if src.condition().Closed == "" {
		p.console, p.lastLog = timeline.Console{}, 0
		p.out.send("frame", nil)
	}
	return true
}

// look notes the browser's condition, and reports whether that has changed.
func (p *view) look() bool {
	was := p.condition
	p.condition = p.Source.condition()
	return p.condition != was
}

func (p *view) draw(id, part string, data any) {
	markup := timeline.Part(part, data, p.Source.Redact)
	if sent, isSent := p.sent[id]; !isSent || markup != sent {
		p.sent[id], p.changed[id] = markup, markup
	}
}

// drawRuns returns a channel that the feed's next change closes.
func (p *view) drawRuns() <-chan struct{} {
	h, newer := p.Source.Feed.history.get()
	runs := h.timeline(p.condition)
	if len(runs) == 0 {
		runs = []*timeline.Run{{Tone: timeline.Plain, Verdict: "No run yet"}}
	}
	for _, r := range runs {
		for _, row := range r.Rows {
			if path := row.Picture.Path; path != "" {
				row.Picture.Address = template.URL(fmt.Sprintf("pictures/%d/%s", r.ID, url.PathEscape(filepath.Base(string(path))))) //nolint:gosec // Built here.
			}
		}
	}
	newest, earlier := runs[0], runs[1:]
	p.running = newest.Tone == timeline.Busy || newest.Current() != nil
	p.draw("latest", "latest", newest)
	p.draw("steps", "steps", newest)
	p.draw("earlier", "earlier", earlier)
	return newer
}

// drawRest draws the parts that are not about runs.
func (p *view) drawRest() {
	p.draw("bar", "bar", p.bar())
	p.draw("screen", "screen", p.screen())
	if time.Since(p.loggedAt) >= time.Duration(p.viewer.interval.Load()) {
		p.loggedAt = time.Now()
		p.readLogs()
		p.draw("console", "console", &timeline.Console{Errors: newestFirst(p.console.Errors), Others: newestFirst(p.console.Others)})
	}
}

func (p *view) bar() *timeline.Bar {
	bar := &timeline.Bar{}
	for _, s := range p.viewer.sessions() {
		link := timeline.Link{Name: s.Name, Address: timeline.Address(p.viewer.pathOf(s.Name)), Current: s.Name == p.Name}
		h, _ := s.Source.Feed.history.get()
		link.Tone, link.Note = h.current.sign(s.Source.condition())
		bar.Sessions = append(bar.Sessions, link)
	}
	return bar
}

func (p *view) screen() *timeline.Screen {
	s := &timeline.Screen{Label: "idle", Why: cmp.Or(p.condition.Lost, p.condition.Closed)}
	s.URL, s.Title = p.Source.Page()
	switch {
	case p.condition.Lost != "":
		s.Label = "gone"
	case p.condition.Closed != "":
		s.Label = "stopped"
	case p.condition.Dialog != "":
		s.Why = "A dialog holds the page."
	case p.running || time.Since(p.movedAt) < stillAfter:
		s.Label = "live"
	}
	return s
}

func (p *view) readLogs() {
	for _, entry := range p.Source.Logs(p.lastLog) {
		p.lastLog = entry.ID
		line := timeline.Line{Source: entry.Type, Text: entry.Text, Error: entry.Level == "error" || entry.Level == "blocked"}
		list := &p.console.Others
		if line.Error {
			list = &p.console.Errors
		}
		*list = textkit.Last(append(*list, line), consoleLines)
	}
}

func newestFirst(lines []timeline.Line) []timeline.Line {
	lines = slices.Clone(lines)
	slices.Reverse(lines)
	return lines
}
