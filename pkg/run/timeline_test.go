package run_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jev-mcp/jev-mcp/internal/timeline"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

func TestEachStepHasOneRow(t *testing.T) {
	const buttons = `<button id=a>Left</button><button id=b>Right</button>`
	replacedOnce := newSite("/", buttons)
	replacedOnce.fault = func(context.Context, action.Action) error {
		replacedOnce.fault = nil
		return action.ErrStale
	}
	broken := newSite("/", buttons)
	broken.fault = func(context.Context, action.Action) error { return action.ErrTimeout }
	for name, c := range map[string]struct {
		site    *site
		steps   string
		picks   []string
		verdict string
		rows    []string
	}{
		"a step that is skipped": {newSite("/", buttons), `{"type":"click","target":"Cookies"},{"type":"click","target":"Right"}`, []string{"DONE"},
			"Done, but not checked", []string{`1 skipped Click "Cookies"`, `2 done Click button "Right"`}},
		"a step that is healed": {newSite("/", buttons).on("b", "Left", "Gone"), `{"type":"click","target":"East"}`, []string{"CLICK:b"},
			"Done, but not checked", []string{`1 failed Click "East"`, `2 done Click button "Right"`}},
		"a step that is left to the caller": {newSite("/", buttons), `{"type":"click","target":"East"},{"type":"keypress","keys":["Control","s"]}`, nil,
			"A step failed", []string{`1 failed Click "East"`, `2 ahead Press Control+s`}},
		"a target that is replaced": {replacedOnce, `{"type":"click","target":"Left"}`, nil,
			"Done, but not checked", []string{`1 done Click button "Left"`}},
		"an action that fails": {broken, `{"type":"click","target":"Left"},{"type":"click","target":"Right"}`, nil,
			"Interrupted", []string{`1 failed Click button "Left"`, `2 skipped Click "Right"`}},
		"a wait that fails": {newSite("/", buttons), `{"type":"wait","check":"text-contains:Up","ms":1},{"type":"reload"}`, nil,
			"Failed", []string{`1 failed Wait until the page says "Up"`, `2 skipped Reload`}},
	} {
		t.Run(name, func(t *testing.T) {
			var records trace.Trace
			keep := func(r trace.Record) {
				if _, isLive := r.(*trace.Outlook); !isLive {
					records.Records = append(records.Records, r)
				}
			}
			r := start(t, c.site, run.Task{Plan: plan(c.steps)}, run.Options{OnRecord: keep})
			if c.picks == nil {
				r.Drive(t.Context(), nil, nil)
			} else {
				r.Drive(t.Context(), picks(c.picks...), nil)
			}
			shown := timeline.RunsOf(records.Timeline())[0]
			got := []string{shown.Verdict}
			for _, row := range shown.Rows {
				got = append(got, fmt.Sprint(row.Number, " ", row.State, " ", row.Words))
			}
			if diff := cmp.Diff(append([]string{c.verdict}, c.rows...), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTextThatIsNotYetTypedIsInNoRecord(t *testing.T) {
	var all strings.Builder
	task := run.Task{Plan: plan(`{"type":"click","target":"Missing"},{"type":"type","target":"Code","text":"hunter2"}`)}
	opts := run.Options{OnRecord: func(r trace.Record) { all.WriteString(toJSON(r)) }}
	drive(t, start(t, newSite("/", `<input id=c aria-label=Code>`), task, opts), nil, run.NeedsDecision)
	contains(t, all.String(), `"TYPE_TEXT","target":"\"Code\""`)
	if strings.Contains(all.String(), "hunter2") {
		t.Errorf("the text is in %s", all.String())
	}
}
