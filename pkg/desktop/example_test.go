package desktop_test

import (
	"context"
	"fmt"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// Add two numbers in a calculator's window. This needs a desktop session and galculator,
// so the tests compile it and do not run it.
func Example() {
	ctx := context.Background()
	calculator, err := desktop.Open(ctx, desktop.Options{Command: []string{"galculator"}})
	if err != nil {
		panic(err)
	}
	defer calculator.Close()

	checks, err := verify.Parse("text-contains:15")
	if err != nil {
		panic(err)
	}
	task := run.Task{Checks: checks}
	for _, key := range []string{"7", "+", "8", "="} {
		task.Plan = append(task.Plan, action.Action{Type: action.Click, Target: key})
	}
	result, err := run.Do(ctx, calculator, nil, task, run.Options{PlanOnly: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Status)
}
