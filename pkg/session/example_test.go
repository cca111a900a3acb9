package session_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// Reach a goal in a real browser, then replay it with no chooser.
func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><button>Shipping</button> <button onclick="this.after('Free for 30 days')">Returns</button>`)
	}))
	defer site.Close()

	ctx := context.Background()
	offline := session.BrowserOptions{Args: []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}}
	browser, err := session.Open(ctx, session.Options{Browser: offline, AllowedOrigins: []string{site.URL}})
	if err != nil {
		panic(err)
	}
	defer func() { _ = browser.Close() }()

	checks, err := verify.Parse("text-contains:30 days")
	if err != nil {
		panic(err)
	}
	task := run.Task{URL: site.URL, Goal: "Show the terms for returns", Checks: checks}
	first, err := run.Do(ctx, browser, policy.Keyword{}, task, run.Options{})
	if err != nil {
		panic(err)
	}
	again, err := run.Do(ctx, browser, nil, first.Replay, run.Options{PlanOnly: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(first.Status, "with", first.Decisions, "decision")
	fmt.Println(again.Status, "with", again.Decisions, "decisions and", again.Executed, "action")
	// Output:
	// verified with 1 decision
	// verified with 0 decisions and 1 action
}
