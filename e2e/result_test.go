package e2e

import (
	"encoding/json"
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
	if err := json.Unmarshal(wire.StructuredContent, &r); err != nil {
		t.Fatalf("structuredContent: %v\n%s", err, r.structured)
	}
	t.Logf("size: %d and %d bytes\n%s\n%s", len(r.text), len(r.structured), r.text, r.structured)
	limit := 7500
	if r.Policy != "" && r.Resume == "" {
		limit = 4000
	}
	if len(r.text) >= limit || len(r.structured) >= limit {
		t.Errorf("the halves have %d and %d bytes, want under %d", len(r.text), len(r.structured), limit)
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
		if !strings.Contains(r.structured, word) {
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
	r.says(id)
	return id
}
