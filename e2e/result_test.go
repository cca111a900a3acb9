package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// result is a tool's result, with the fields of every tool side by side.
type result struct {
	t       *testing.T
	isError bool
	text    string
	// structured is the other half, as it was sent.
	structured string
	images     []block
	// shown holds the texts of the client's results so far.
	shown string

	Status, Message, Policy, Resume, PlanPath, TracePath, ArtifactPath string
	Executed                                                           any
	Decisions                                                          int
	Failure                                                            struct{ Stage, Category, Detail string }
	Checks                                                             []struct{ Passed bool }
	Steps                                                              []struct{ Operation, Target, Status string }
	Question                                                           struct {
		Prompt  string
		Options []testkit.ModelOption
	}
	FinalPage struct {
		URL, Title, Text, Outline string
		Elsewhere                 []string
	}
	Outputs []struct {
		Step, NextOffset int
		Value            string
	}
	InitialScreenshot, FinalScreenshot struct{ ArtifactPath string }

	Active                     bool
	CurrentURL, URL, VideoPath string
	Matches                    []struct{ ID, Text string }
	Markdown                   string
	NextOffset, LastID, Total  int
	Logs                       []struct {
		ID                int
		Type, Level, Text string
	}
	Outcome, Pick string
	Omitted       int
	Sessions      []string
	Pages         []struct{ URL string }
}

type block struct {
	Type, Text, MimeType string
	Data                 []byte
}

// result waits for the call, and checks what must hold for every result.
func (p pending) result() result {
	t := p.c.t
	t.Helper()
	var wire struct {
		IsError           bool
		Content           []block
		StructuredContent json.RawMessage
	}
	if err := json.Unmarshal(p.wait(), &wire); err != nil {
		t.Fatal(err)
	}
	r := result{t: t, isError: wire.IsError, text: wire.Content[0].Text, images: wire.Content[1:], structured: string(wire.StructuredContent)}
	p.c.mu.Lock()
	p.c.shown += r.text
	r.shown = p.c.shown
	p.c.mu.Unlock()
	if r.structured == "" {
		r.readText()
	} else if err := json.Unmarshal(wire.StructuredContent, &r); err != nil {
		t.Fatalf("structuredContent: %v\n%s", err, r.structured)
	}
	t.Logf("size: %d and %d bytes\n%s\n%s", len(r.text), len(r.structured), r.text, r.structured)
	limit := 7500
	if r.Policy != "" && r.Resume == "" && r.Outputs == nil {
		limit = 4000
	}
	if len(r.text) >= limit || len(r.structured) >= limit {
		t.Errorf("the halves have %d and %d bytes, want under %d", len(r.text), len(r.structured), limit)
	}
	return r
}

// readText fills in what a model would read from a result in the text form.
func (r *result) readText() {
	for pattern, field := range map[string]*string{`\A([a-z_]+): `: &r.Status, `(?m)^resume: (.+)`: &r.Resume, `(?m)^planPath: (.+)`: &r.PlanPath, `(?m)^tracePath: (.+)`: &r.TracePath} {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(r.text); found != nil {
			*field = found[1]
		}
	}
}

// lacks requires that neither half has any of words.
func (r result) lacks(words ...string) result {
	r.t.Helper()
	for _, word := range words {
		if strings.Contains(r.text+r.structured, word) {
			r.t.Errorf("the result says %q", word)
		}
	}
	return r
}

// within requires a text of at most so many bytes.
func (r result) within(size int) result {
	r.t.Helper()
	if len(r.text) > size {
		r.t.Errorf("the text has %d bytes, want at most %d", len(r.text), size)
	}
	return r
}

// opens requires each of words in the text's first line.
func (r result) opens(words ...string) result {
	r.t.Helper()
	first, _, _ := strings.Cut(r.text, "\n")
	for _, word := range words {
		if !strings.Contains(first, word) {
			r.t.Errorf("the first line does not say %q", word)
		}
	}
	return r
}

// is requires a normal result with that status.
func (r result) is(status string) result {
	r.t.Helper()
	if r.isError || r.Status != status {
		r.t.Fatalf("status = %q, isError = %v; want %q", r.Status, r.isError, status)
	}
	return r.says(status, r.Resume, r.PlanPath)
}

// ok requires a normal result that reports no stop.
func (r result) ok() result {
	r.t.Helper()
	return r.is("")
}

// refused requires an error result that says all of words.
func (r result) refused(words ...string) {
	r.t.Helper()
	if !r.isError {
		r.t.Fatalf("the call was not refused; want an error that says %q", words)
	}
	r.says(words...)
}

// says requires each of words in both halves.
func (r result) says(words ...string) result {
	r.t.Helper()
	for _, word := range words {
		if !strings.Contains(r.text, word) {
			r.t.Errorf("the text does not say %q", word)
		}
		if r.structured != "" && !strings.Contains(r.structured, word) {
			r.t.Errorf("structuredContent does not say %q", word)
		}
	}
	return r
}

// option returns the id of the first option whose id and label hold all of parts.
func (r result) option(parts ...string) string {
	r.t.Helper()
	id := testkit.ModelRequest{Options: r.Question.Options}.Find(parts...)
	if id == "" {
		r.t.Fatalf("no option has %q", parts)
	}
	// The text has the control in its outline, unless an earlier result had it.
	_, rest, hasControl := strings.Cut(id, ":")
	control, _, _ := strings.Cut(rest, ":")
	if hasControl && !strings.Contains(r.shown, "["+control+" ") && !strings.Contains(r.shown, " "+control+" ") {
		r.t.Errorf("no text has shown %s", control)
	}
	return id
}
