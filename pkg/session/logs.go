package session

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const (
	maxLogEntries = 5000
	maxLogText    = 2000
	maxLogURL     = 500
	maxLogBody    = 1000
	// redactAhead is how far past a cut a secret may reach and still be found.
	redactAhead = 16 << 10
)

// LogEntry is something that a page said or that happened to it.
type LogEntry struct {
	// ID counts from 1.
	ID        int    `json:"id"`
	Timestamp string `json:"timestamp"`
	// Type is "console", "pageerror", "requestfailed", "response" (a 4xx or 5xx
	// reply), "navigation", "download" or "security".
	Type string `json:"type"`
	// Level is the console method, or "error", "blocked" or "info".
	Level string `json:"level"`
	Text  string `json:"text"`
	URL   string `json:"url,omitempty"`
}

// logBook keeps the newest entries in a ring.
type logBook struct {
	redact  func(string) string
	mu      sync.Mutex
	entries []LogEntry
	lastID  int
}

// Logs returns the kept entries with an id above afterID, oldest first, and how
// many entries are kept in all: the newest 5,000.
func (s *Session) Logs(afterID int) (entries []LogEntry, total int) {
	l := &s.logs
	l.mu.Lock()
	defer l.mu.Unlock()
	for id := max(min(afterID, l.lastID), l.lastID-len(l.entries)) + 1; id <= l.lastID; id++ {
		entry := l.entries[(id-1)%maxLogEntries]
		// A secret may have become known since the entry was written.
		entry.Text, entry.URL = l.clean(entry.Text), l.clean(entry.URL)
		entries = append(entries, entry)
	}
	return entries, len(l.entries)
}

func (l *logBook) add(kind, level, text, url string) int {
	entry := LogEntry{
		Timestamp: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
		Type:      kind, Level: level, Text: l.clean(text), URL: l.cleanTo(url, maxLogURL),
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID++
	if entry.ID = l.lastID; len(l.entries) < maxLogEntries {
		l.entries = append(l.entries, entry)
	} else {
		l.entries[(entry.ID-1)%maxLogEntries] = entry
	}
	return entry.ID
}

// extend adds the start of a reply's body to an entry that is still kept.
func (l *logBook) extend(id int, body string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if entry := &l.entries[(id-1)%maxLogEntries]; entry.ID == id && body != "" {
		entry.Text += ": " + body
	}
}

func (l *logBook) clean(text string) string { return l.cleanTo(text, maxLogText) }

// cleanTo redacts text and then cuts it, so that no half of a secret is left.
func (l *logBook) cleanTo(text string, limit int) string {
	if l.redact != nil {
		text = l.redact(text[:min(len(text), limit+redactAhead)])
	}
	return strings.Clone(textkit.Cut(text, limit))
}

type remoteValue struct {
	Type        string       `json:"type"`
	Subtype     string       `json:"subtype"`
	Value       devtools.Raw `json:"value"`
	Description string       `json:"description"`
	Preview     struct {
		Properties []struct {
			Name  string `json:"name"`
			Value string `json:"value"`
		} `json:"properties"`
	} `json:"preview"`
}

func (v *remoteValue) String() string {
	var text string
	if v.Type == "string" && devtools.Decode(v.Value, &text) == nil {
		return text
	}
	if len(v.Preview.Properties) == 0 || v.Subtype != "" && v.Subtype != "array" {
		return cmp.Or(v.Description, string(v.Value), v.Type)
	}
	var parts []string
	for _, p := range v.Preview.Properties {
		// The browser cuts a long string in its middle, where a secret could be.
		if strings.Contains(p.Value, "…") {
			p.Value = "…"
		}
		parts = append(parts, p.Name+": "+p.Value)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

type consoleEvent struct {
	Type      string        `json:"type"`
	Args      []remoteValue `json:"args"`
	Exception *struct {
		Text  string       `json:"text"`
		Value *remoteValue `json:"exception"`
	} `json:"exceptionDetails"`
}

// onConsole logs a message or an exception. foreign says that a frame of another site had it.
func (t *tab) onConsole(e *consoleEvent, foreign bool) {
	if n := t.lane.TakeDropped(); n > 0 {
		t.logs.add("console", "warning", fmt.Sprintf("%d console messages or page errors came too fast, and were left out", n), "")
	}
	if x := e.Exception; x != nil {
		text := x.Text
		if x.Value != nil {
			text = fmt.Sprint(x.Value)
		}
		t.logs.add("pageerror", "error", text, t.main.url)
		t.ledger.add(observe.Effect{Kind: observe.Exception, Text: t.logs.clean(text), Aside: foreign})
		return
	}
	parts := make([]string, len(e.Args))
	for i := range e.Args {
		parts[i] = e.Args[i].String()
	}
	text := strings.Join(parts, " ")
	t.logs.add("console", e.Type, text, t.main.url)
	if e.Type == "error" || e.Type == "assert" {
		t.ledger.add(observe.Effect{Kind: observe.ConsoleError, Text: t.logs.clean(text), Aside: foreign})
	}
}
