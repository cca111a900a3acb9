package stream_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/stream"
)

// Show a run in the live viewer.
func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><button onclick="this.after('Free for 30 days')">Returns</button>`)
	}))
	defer site.Close()

	ctx := context.Background()
	// This keeps the browser off the network. Leave it out to open real sites.
	loopbackOnly := session.BrowserOptions{Args: []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}}
	browser, err := session.Open(ctx, session.Options{Browser: loopbackOnly})
	if err != nil {
		panic(err)
	}
	defer browser.Close()

	var feed stream.Feed
	viewer, err := stream.Start(stream.Source{
		Feed:       &feed,
		Watch:      browser.Watch,
		Screenshot: browser.Screenshot,
		Page: func() (url, title string) {
			state := browser.State()
			return state.URL, state.Title
		},
		Logs: func(afterID int) []session.LogEntry {
			entries, _ := browser.Logs(afterID)
			return entries
		},
	}, time.Second)
	if err != nil {
		panic(err)
	}
	defer viewer.Close()
	// Open viewer.URL() in your own browser to watch.

	task := run.Task{URL: site.URL, Goal: "Show the terms for returns", Plan: []action.Action{{Type: action.Click, Target: "Returns"}}}
	feed.Begin(task.Goal)
	result, err := run.Do(ctx, browser, nil, task, run.Options{PlanOnly: true, OnRecord: feed.Record})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Status)

	// A program can use the viewer too.
	picture, err := http.Get(viewer.URL() + "screenshot")
	if err != nil {
		panic(err)
	}
	defer picture.Body.Close()
	fmt.Println(picture.Status, picture.Header.Get("Content-Type"))
	// Output:
	// done_unverified
	// 200 OK image/png
}
