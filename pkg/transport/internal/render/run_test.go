package render

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"pgregory.net/rapid"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // The command line may still override these.
	_ = flag.Set("rapid.nofailfile", "true")
}

func TestRunReplyIsBoundedAndRedacted(t *testing.T) {
	const secret = "¶s3cr3t-value"
	redactor := redact.New()
	redactor.Add("PW", secret)
	property := func(t *rapid.T) {
		text := func() string {
			unit := rapid.SampledFrom([]string{"word ", "<", "\x01", "\xff", "漢", "\n", secret}).Draw(t, "unit")
			return strings.Repeat(unit, rapid.SampledFrom([]int{0, 3, 40, 600}).Draw(t, "times"))
		}
		count := func(most int) int { return rapid.SampledFrom([]int{0, 1, most}).Draw(t, "count") }
		path := "/" + strings.Repeat("p", 200)
		state := State{Active: true, CurrentURL: text(), PageTitle: new(text())}
		for range count(9) {
			state.Pages = append(state.Pages, session.TabInfo{Title: text(), URL: text()})
		}
		o := Run{TracePath: path, PlanPath: path, Opened: state, Now: state, Result: &run.Result{
			Status: run.Interrupted, Message: text(), Failure: &run.Failure{Detail: text()}, InitialScreenshot: path, FinalScreenshot: path,
			Page: &run.Page{URL: text(), Title: text(), Text: text(), Dialog: text(), Elsewhere: []string{text(), text()}, Fields: []string{text(), text()}},
		}}
		for i := range count(70) {
			o.Steps = append(o.Steps, run.Step{Step: i + 1, Status: stepExecuted, Target: text()})
		}
		for range count(50) {
			o.Checks, o.Remarks.Notes = append(o.Checks, verify.Result{Spec: text(), Detail: text()}), append(o.Remarks.Notes, text())
		}
		limit := 4000
		if options := count(30); options > 0 {
			limit, o.Question = 7500, &run.Prompt{Prompt: text()}
			for range options {
				o.Question.Options = append(o.Question.Options, policy.Option{ID: "CLICK:e12345", Label: text()})
			}
		}

		for i := range count(60) {
			o.Receipts = append(o.Receipts, run.Receipt{Step: i, Action: "click", Facts: []string{text(), text()}, Trouble: i%2 == 0})
		}

		got := o.Render(Form{Redactor: redactor})
		var data runData
		encoded := got.StructuredContent.(json.RawMessage)
		if err := json.Unmarshal(encoded, &data); err != nil {
			t.Fatal(err)
		}
		if text := mcp.GetTextFromContent(got.Content[0]); len(text) > storySize+3*len("screenshot: "+path) {
			t.Fatalf("the text has %d bytes:\n%s", len(text), text)
		}
		for _, half := range []string{mcp.GetTextFromContent(got.Content[0]), string(encoded)} {
			if len(half) >= limit || !utf8.ValidString(half) || strings.Contains(half, "¶") {
				t.Fatalf("want under %d bytes of valid text with no part of the secret, got %d:\n%s", limit, len(half), half)
			}
		}
		if n := len(data.Steps); len(o.Steps) > 0 && (n == 0 || data.Steps[n-1].Step != len(o.Steps) || n+data.StepsOmitted != len(o.Steps)) {
			t.Fatalf("the newest of %d steps is missing from %v", len(o.Steps), data.Steps)
		}
		if o.Question != nil && len(data.Question.Options) != len(o.Question.Options) {
			t.Fatal("an option was dropped")
		}
	}
	rapid.Check(t, property)
}
