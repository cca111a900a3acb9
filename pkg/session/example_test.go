package session_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// loopbackOnly keeps the browser of these examples off the network. Leave it out to open real sites.
var loopbackOnly = session.BrowserOptions{Args: []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}}

// Run a plan in a real browser, and check what it did.
func Example() {
	app := http.NewServeMux()
	app.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><form method=post action=/profile><label>City <input name=city></label><button>Save</button></form>`)
	})
	app.HandleFunc("POST /profile", func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("the server got", r.FormValue("city"))
		fmt.Fprint(w, "Profile saved")
	})
	site := httptest.NewServer(app)
	defer site.Close()

	ctx := context.Background()
	browser, err := session.Open(ctx, session.Options{Browser: loopbackOnly})
	if err != nil {
		panic(err)
	}
	defer browser.Close()

	checks, err := verify.Parse("request:POST /profile=2xx", "text-contains:Profile saved")
	if err != nil {
		panic(err)
	}
	task := run.Task{
		URL: site.URL,
		Plan: []action.Action{
			{Type: action.Type, Target: "City", Text: new("Quito")},
			{Type: action.Click, Target: "Save"},
		},
		Checks: checks,
	}
	result, err := run.Do(ctx, browser, nil, task, run.Options{PlanOnly: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Status, "after", result.Executed, "steps")
	// Output:
	// the server got Quito
	// verified after 2 steps
}

// Let a chooser reach a goal in a real browser, then replay its steps with no chooser.
func Example_goal() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><button>Shipping</button> <button onclick="this.after('Free for 30 days')">Returns</button>`)
	}))
	defer site.Close()

	ctx := context.Background()
	browser, err := session.Open(ctx, session.Options{Browser: loopbackOnly, AllowedOrigins: []string{site.URL}})
	if err != nil {
		panic(err)
	}
	defer browser.Close()

	checks, err := verify.Parse("text-contains:30 days")
	if err != nil {
		panic(err)
	}
	task := run.Task{URL: site.URL, Goal: "Show the terms for returns", Checks: checks}
	first, err := run.Do(ctx, browser, policy.Keyword{}, task, run.Options{})
	if err != nil {
		panic(err)
	}
	again, err := run.Do(ctx, browser, nil, first.Replay, run.Options{PlanOnly: true, WholeNames: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(first.Status, "with", first.Decisions, "decision")
	fmt.Println(again.Status, "with", again.Decisions, "decisions and", again.Executed, "action")
	// Output:
	// verified with 1 decision
	// verified with 0 decisions and 1 action
}

// Share one browser between two users. Each session has its own cookies.
func ExampleLaunch() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.CookiesNamed("seen")) > 0 {
			fmt.Fprint(w, "Welcome back")
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "seen", Value: "yes"})
		fmt.Fprint(w, "Hello, stranger")
	}))
	defer site.Close()

	ctx := context.Background()
	browser, err := session.Launch(ctx, loopbackOnly)
	if err != nil {
		panic(err)
	}
	defer browser.Close() // This closes its sessions too.

	ana, err := browser.NewSession(ctx, session.Options{})
	if err != nil {
		panic(err)
	}
	ben, err := browser.NewSession(ctx, session.Options{})
	if err != nil {
		panic(err)
	}
	for _, user := range []*session.Session{ana, ana, ben} {
		_, err := user.Act(ctx, action.Action{Type: action.Navigate, URL: site.URL})
		if err != nil {
			panic(err)
		}
		page, err := user.Observe(ctx)
		if err != nil {
			panic(err)
		}
		fmt.Println(page.Text())
	}
	// Output:
	// Hello, stranger
	// Welcome back
	// Hello, stranger
}
