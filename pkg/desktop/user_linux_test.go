package desktop_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// recorded waits for a file to hold something, and returns that.
func recorded(t *testing.T, path string) string {
	t.Helper()
	var data []byte
	eventually(t, path+" is written", func() bool {
		data, _ = os.ReadFile(path)
		return len(data) > 0
	})
	return strings.TrimSpace(string(data))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for tick := time.Tick(20 * time.Millisecond); !holds(); <-tick {
		if ctx.Err() != nil {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// zenity returns a command that shows a dialog and writes its answer to a file.
func zenity(t *testing.T, args ...string) (command []string, answer string) {
	t.Helper()
	answer = filepath.Join(t.TempDir(), "answer")
	return append([]string{"sh", "-c", `zenity "$@" > "$0"`, answer}, args...), answer
}

// user operates an application by the names that it shows.
type user struct {
	t   *testing.T
	app *desktop.App
}

func open(t *testing.T, opts desktop.Options) user {
	t.Helper()
	if opts.Env == nil {
		opts.Env = testkit.Desktop(t)
	}
	app, err := desktop.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := app.Close(); err != nil {
			t.Error(err)
		}
	})
	return user{t, app}
}

func (u user) look() *observe.Observation {
	u.t.Helper()
	o, err := u.app.Observe(u.t.Context())
	if err != nil {
		u.t.Fatal(err)
	}
	return o
}

func describe(o *observe.Observation) string {
	var lines []string
	for _, c := range o.Controls {
		lines = append(lines, c.Describe())
	}
	return strings.Join(lines, "\n")
}

// control finds the first control whose description holds all the words.
func (u user) control(words ...string) observe.Control {
	u.t.Helper()
	o := u.look()
	for _, c := range o.Controls {
		if !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(c.Describe(), w) }) {
			return c
		}
	}
	u.t.Fatalf("no %q among:\n%s", words, describe(o))
	return observe.Control{}
}

func (u user) do(a action.Action, words ...string) action.Outcome {
	u.t.Helper()
	a.Target = u.control(words...).ID
	outcome, err := u.app.Act(u.t.Context(), a)
	if err != nil {
		u.t.Fatalf("%s on %q: %v", a.Type, words, err)
	}
	return outcome
}

func (u user) click(names ...string) {
	u.t.Helper()
	for _, name := range names {
		u.do(action.Action{Type: action.Click}, `"`+name+`"`)
	}
}

func (u user) shows(text string) bool {
	u.t.Helper()
	return slices.Contains(strings.Split(u.look().Text(), "\n"), text)
}
