package session

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// maxTraced is how many different errors of one action or page are looked up in source maps.
const maxTraced = 20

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
		Text   string       `json:"text"`
		Value  *remoteValue `json:"exception"`
		URL    string       `json:"url"`
		Line   int          `json:"lineNumber"`
		Column int          `json:"columnNumber"`
	} `json:"exceptionDetails"`
}

var specifier = regexp.MustCompile(`%[sdifoOc]`)

// text returns a message as a console shows it, or an exception with its stack.
func (e *consoleEvent) text() string {
	if x := e.Exception; x != nil {
		text := x.Text
		if x.Value != nil {
			text = x.Value.String()
		}
		// A syntax error, or a throw of what is no Error, has a place but no stack.
		if x.URL != "" && !stackPlace.MatchString(text) {
			text += fmt.Sprintf("\n    at %s:%d:%d", x.URL, x.Line+1, x.Column+1)
		}
		return text
	}
	if len(e.Args) == 0 {
		return ""
	}
	rest := e.Args[1:]
	text := specifier.ReplaceAllStringFunc(e.Args[0].String(), func(found string) string {
		if len(rest) == 0 {
			return found
		}
		value := rest[0].String()
		rest = rest[1:]
		if found == "%c" {
			return "" // It is a style.
		}
		return value
	})
	for i := range rest {
		text += " " + rest[i].String()
	}
	return text
}

// onConsole logs a message or an exception that a target had.
func (t *tab) onConsole(from devtools.Target, e *consoleEvent) {
	if n := t.lane.TakeDropped(); n > 0 {
		t.logs.add("console", "warning", fmt.Sprintf("%d console messages or page errors came too fast, and were left out", n), "")
	}
	text, kind, level, effectKind := e.text(), "console", e.Type, observe.ConsoleError
	if e.Exception != nil {
		kind, level, effectKind = "pageerror", "error", observe.Exception
	}
	entry := t.logs.add(kind, level, text, t.main.url)
	if level != "error" && level != "assert" {
		t.ledger.addConsoleLine(level + ": " + entry.Text)
		return
	}
	inOtherSite := from != t.target && t.set.workers[from.Session] == nil
	effect := t.ledger.add(observe.Effect{Kind: effectKind, Text: entry.Text, Aside: inOtherSite})
	if !inOtherSite && t.set.guard.isLocal(t.main.origin) {
		t.trace(from, text, func(traced string) {
			effect.Text = t.logs.clean(traced)
			t.logs.rewrite(entry.ID, func(string) string { return effect.Text })
		})
	}
}

// tracedError is an error whose stack is looked up in source maps. text is empty until that is done.
type tracedError struct {
	text    string
	waiting []func(string)
}

// trace calls use, under the lock, with an error's text as its source maps give it. Settling waits for that.
func (t *tab) trace(from devtools.Target, text string, use func(string)) {
	tr := &t.traffic
	known := tr.traced[text]
	switch {
	case known != nil && known.text != "":
		use(known.text)
	case known != nil && len(known.waiting) < maxEffects:
		known.waiting = append(known.waiting, use)
	case known == nil && len(tr.traced) < maxTraced && tr.lookups < maxTraced && len(text) <= maxLogText+redactAhead && stackPlace.MatchString(text):
		known = &tracedError{waiting: []func(string){use}}
		if tr.traced == nil {
			tr.traced = map[string]*tracedError{}
		}
		tr.traced[text] = known
		tr.lookups++
		t.work(func() {
			traced := t.withOriginals(t.life, from, text)
			t.locked(func() {
				for _, use := range known.waiting {
					use(traced)
				}
				known.text, known.waiting = traced, nil
				tr.lookups--
				t.notify()
			})
		})
	}
}
