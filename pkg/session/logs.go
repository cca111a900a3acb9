package session

import (
	"strings"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	maxLogEntries = 5000
	maxOldErrors  = 200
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
	// oldErrors are the errors that the ring has dropped.
	oldErrors []LogEntry
	lastID    int
}

// Logs returns the kept entries with an id above afterID, oldest first, and how
// many entries are kept in all: the newest 5,000, and up to 200 errors from before those.
func (s *Session) Logs(afterID int) (entries []LogEntry, total int) {
	l := &s.logs
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range l.oldErrors {
		if entry.ID > afterID {
			entries = append(entries, entry)
		}
	}
	for id := max(min(afterID, l.lastID), l.lastID-len(l.entries)) + 1; id <= l.lastID; id++ {
		entries = append(entries, l.entries[(id-1)%maxLogEntries])
	}
	// A secret may have become known since an entry was written.
	for i, entry := range entries {
		entries[i].Text, entries[i].URL = l.clean(entry.Text), l.clean(entry.URL)
	}
	return entries, len(l.oldErrors) + len(l.entries)
}

func (l *logBook) add(kind, level, text, url string) LogEntry {
	entry := LogEntry{
		Timestamp: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
		Type:      kind, Level: level, Text: l.clean(text), URL: l.cleanTo(url, maxLogURL),
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID++
	entry.ID = l.lastID
	if len(l.entries) < maxLogEntries {
		l.entries = append(l.entries, entry)
		return entry
	}
	oldest := &l.entries[(entry.ID-1)%maxLogEntries]
	if oldest.Level == "error" {
		l.oldErrors = textkit.Last(append(l.oldErrors, *oldest), maxOldErrors)
	}
	*oldest = entry
	return entry
}

// rewrite changes the text of an entry that is still kept.
func (l *logBook) rewrite(id int, change func(text string) string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if entry := &l.entries[(id-1)%maxLogEntries]; entry.ID == id {
		entry.Text = change(entry.Text)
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
