package demo

import (
	"fmt"
	"io"
	"strings"

	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// result is the part of jev_run's structured result that the demo shows.
type result struct {
	Status, Message     string
	Executed, Decisions int
	ElapsedMS           int
	Steps               []run.Step
	Checks              []verify.Result
	FinalPage           run.Page
	FinalScreenshot     struct{ ArtifactPath string }
	TracePath           string
}

type stopResult struct{ VideoPath string }

func row(out io.Writer, label, value string) {
	if value != "" {
		fmt.Fprintf(out, "  %-11s %s\n", label, value)
	}
}

func printCall(out io.Writer, address string) {
	fmt.Fprint(out, "An MCP client gives jev-mcp one goal on a small shop on this computer.\n"+
		"The keyword policy stands in for a model, so there is no key and no network.\n\njev_run\n")
	row(out, "url", address)
	row(out, "goal", goal)
	for _, check := range checks {
		row(out, "verify", check)
	}
}

func printResult(out io.Writer, res result, stopped stopResult, basket []product) {
	fmt.Fprintln(out, "\nSteps")
	for _, s := range res.Steps {
		if s.Status == "executed" {
			fmt.Fprintf(out, "  %d. %s %s\n", s.Step, s.Operation, s.Target)
		}
	}

	fmt.Fprintln(out, "\nEvidence")
	for _, c := range res.Checks {
		row(out, map[bool]string{true: "passed", false: "FAILED"}[c.Passed], c.Spec)
	}
	row(out, "page", res.FinalPage.URL)
	row(out, "in view", strings.ReplaceAll(res.FinalPage.Text, "\n", " | "))
	for _, p := range basket {
		row(out, "shop's log", "added "+p.Name)
	}
	row(out, "screenshot", res.FinalScreenshot.ArtifactPath)
	row(out, "video", stopped.VideoPath)
	row(out, "trace", res.TracePath)

	fmt.Fprintf(out, "\n%s: %d actions and %d decisions in one tool call, %d ms\n", res.Status, res.Executed, res.Decisions, res.ElapsedMS)
}
