package transport

import (
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"pgregory.net/rapid"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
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
		state := pageState{Active: true, CurrentURL: text(), PageTitle: new(text())}
		for range count(9) {
			state.Pages = append(state.Pages, tab{Title: text(), URL: text()})
		}
		o := runOutcome{tracePath: path, planPath: path, opened: state, state: state, Result: &run.Result{
			Status: run.Interrupted, Message: text(), Failure: &run.Failure{Detail: text()}, InitialScreenshot: path, FinalScreenshot: path,
			Page: &run.Page{URL: text(), Title: text(), Text: text(), Dialog: text(), Elsewhere: []string{text(), text()}, Fields: []string{text(), text()}},
		}}
		for i := range count(70) {
			o.Steps = append(o.Steps, run.Step{Step: i + 1, Status: stepExecuted, Target: text()})
		}
		for range count(50) {
			o.Checks, o.notes = append(o.Checks, verify.Result{Spec: text(), Detail: text()}), append(o.notes, text())
		}
		limit := 4000
		if options := count(30); options > 0 {
			limit, o.Question = 7500, &run.Prompt{Prompt: text()}
			for range options {
				o.Question.Options = append(o.Question.Options, policy.Option{ID: "CLICK:e12345", Label: text()})
			}
		}

		got := o.reply(redactor)
		data := got.data.(runData)
		encoded, _ := json.Marshal(data)
		for _, half := range []string{got.text, string(encoded)} {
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

func TestIdleBrowserClosesAndVoidsTheToken(t *testing.T) {
	settings := config.Defaults()
	settings.OutputDir, settings.RecordVideo = t.TempDir(), false
	settings.Browser.Path, settings.Browser.Args, settings.Browser.Download.Enabled = testkit.BrowserPath(), testkit.BrowserArgs, false
	s := newServer(func() (config.Settings, []string, error) { return settings, nil, nil }, slog.New(slog.DiscardHandler))
	s.idleLimit = time.Millisecond
	defer s.Close()
	jevRun := func(args map[string]any) *mcp.CallToolResult {
		result, _ := s.catalog()[0].Handler(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "jev_run", Arguments: args}})
		return result
	}

	data, _ := jevRun(map[string]any{"goal": "Wait"}).StructuredContent.(runData)
	if data.Resume == "" {
		t.Fatalf("want a stopped run, got %+v", data)
	}
	for deadline := time.Now().Add(time.Minute); s.browser.Load() != nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the browser is still open")
		}
	}
	if got := jevRun(map[string]any{"resume": data.Resume}); !got.IsError || !strings.Contains(mcp.GetTextFromContent(got.Content[0]), "idle minutes") {
		t.Errorf("resume = %+v, want an error that names the idle time", got)
	}
}

// A call that is refused for its settings holds the gate and does not restart the timer.
func TestIdleTimeThatEndsDuringACallStillCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &toolServer{idleLimit: time.Minute}
		s.restartIdle()
		_, leave, _ := s.gate.enter(t.Context(), "jev_run")
		<-time.After(2 * s.idleLimit)
		leave()
		synctest.Wait()
		if s.idle != nil {
			t.Error("nothing was shut once the call was over")
		}
	})
}

func TestGateRefusesOnlyWhileAToolIsAtWork(t *testing.T) {
	var g gate
	call, cancel := context.WithCancel(t.Context())
	held, leave, _ := g.enter(call, "jev_run")
	if _, _, err := g.enter(t.Context(), "jev_actions"); err == nil || !strings.Contains(err.Error(), "busy with jev_run") {
		t.Fatalf("second call: %v, want busy", err)
	}
	cancel()
	context.AfterFunc(held, leave)
	held, leave, err := g.enter(t.Context(), "jev_actions")
	if err != nil {
		t.Fatalf("after a cancellation: %v, want to wait and enter", err)
	}
	context.AfterFunc(held, leave)
	if _, err := g.seize(t.Context(), errStopped); err != nil || !strings.Contains(context.Cause(held).Error(), "jev_stop") {
		t.Errorf("seize: %v, and the holder ended with %v", err, context.Cause(held))
	}
}
