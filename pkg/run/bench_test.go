package run_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// BenchmarkScript does the same clicks by plan and by script, on a surface that takes no time.
func BenchmarkScript(b *testing.B) {
	for _, clicks := range []int{1, 201} {
		for form, task := range map[string]run.Task{
			"plan":   {Plan: slices.Repeat([]action.Action{{Type: action.Click, Target: "Increase"}}, clicks)},
			"script": {Script: fmt.Sprintf(`for (let i = 0; i < %d; i++) click("Increase")`, clicks)},
		} {
			b.Run(fmt.Sprintf("%s/%d", form, clicks), func(b *testing.B) {
				for b.Loop() {
					surface := new(counter)
					// The server validates a task before it makes its run.
					err := task.Validate(run.Options{})
					if err == nil {
						_, err = run.Do(context.Background(), surface, nil, task, run.Options{})
					}
					if err != nil || surface.n != clicks {
						b.Fatal(surface.n, err)
					}
				}
			})
		}
	}
}
