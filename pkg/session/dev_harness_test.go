package session_test

import (
	"regexp"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// ownOrigins makes a site's SAME address the user's own, and not its CROSS one.
var ownOrigins = []string{"http://127.0.0.1:*", "https://127.0.0.1:*"}

// develop opens a site's first page as the user's own app.
func develop(t testing.TB, pages map[string]string) *driver {
	t.Helper()
	return enter(t, borrow(t, testkit.BrowserPath()), serve(t, pages), session.Options{DevOrigins: ownOrigins})
}

// returned does actions, and gives what the last that returns something did.
func (d *driver) returned(format string, args ...any) string {
	d.t.Helper()
	outputs := d.do(format, args...).Outputs
	if len(outputs) == 0 {
		d.t.Fatalf("%s returned nothing", format)
	}
	return outputs[len(outputs)-1].Value
}

func (d *driver) eval(code string) string {
	d.t.Helper()
	return d.returned(`{"type":"evaluate","text":%q}`, code)
}

// fetched returns the status and the body that the page gets for a fetch, or why it gets none.
func (d *driver) fetched(arguments string) string {
	d.t.Helper()
	return d.eval(`fetch(` + arguments + `).then(async r => r.status + " " + await r.text(), e => e.message)`)
}

var duration = regexp.MustCompile(`\d+ ms`)

// requests returns what that action shows, with every time as N.
func (d *driver) requests(part string) string {
	d.t.Helper()
	return duration.ReplaceAllString(d.returned(`{"type":"requests","text":%q}`, part), "N ms")
}

func (d *driver) check(checks ...string) *run.Result {
	d.t.Helper()
	_, result := d.pursue(nil, taskOf(d.t, `{"type":"wait","ms":0}`, checks...), run.Options{PlanOnly: true})
	return result
}
