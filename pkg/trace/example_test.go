package trace_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// lamp is a surface with one switch. A browser session is recorded in the same way.
type lamp struct{ state string }

func (l *lamp) Observe(context.Context) (*observe.Observation, error) {
	text := "The lamp is " + l.state
	return &observe.Observation{
		Controls: []observe.Control{{ID: "e1", Role: "button", Name: "Switch on", Can: observe.Click, InView: true}},
		Passages: []observe.Passage{{Text: text, Shown: text}},
	}, nil
}

func (l *lamp) Act(_ context.Context, a action.Action) (action.Outcome, error) {
	if a.Type == action.Click {
		l.state = "on"
	}
	return action.Outcome{}, nil
}

// Record a run in a file, read the file back, and make an HTML report of it.
func Example() {
	dir, err := os.MkdirTemp("", "trace")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "trace.jsonl")

	// Record.
	writer, err := trace.Create(path, trace.Options{})
	if err != nil {
		panic(err)
	}
	checks, err := verify.Parse("text-contains:The lamp is on")
	if err != nil {
		panic(err)
	}
	task := run.Task{Plan: []action.Action{{Type: action.Click, Target: "Switch on"}}, Checks: checks}
	_, err = run.Do(context.Background(), &lamp{state: "off"}, nil, task, run.Options{Trace: writer})
	if err != nil {
		panic(err)
	}
	err = writer.Close()
	if err != nil {
		panic(err)
	}

	// Read.
	recorded, err := trace.ReadFile(path)
	if err != nil {
		panic(err)
	}
	for _, record := range recorded.Records {
		switch record := record.(type) {
		case *trace.Act:
			fmt.Println(record.Status+":", record.Deed())
		case *trace.Episode:
			fmt.Println("result:", record.Status)
		}
	}

	// Report. Pass a file instead to keep the page.
	var page strings.Builder
	err = recorded.WriteReport(&page, "Lamp test")
	if err != nil {
		panic(err)
	}
	fmt.Println("the report shows the step:", strings.Contains(page.String(), "Switch on"))
	// Output:
	// attempted: CLICK button "Switch on"
	// executed: CLICK button "Switch on"
	// result: verified
	// the report shows the step: true
}
