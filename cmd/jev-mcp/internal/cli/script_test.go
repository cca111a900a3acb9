package cli

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"jev-mcp": func() { os.Exit(Main()) }})
}

// scriptCommands are what scripts can use beside testscript's own. Test files
// add to it from init.
var scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
	"exits": scriptExits,
	"site":  scriptSite,
}

// TestScript runs testdata/script, each script in a home folder of its own.
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("testdata", "script"),
		Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
				env.Setenv(name, home)
			}
			env.Setenv("REPO", testkit.Root())
			env.Setenv("JEV_MCP_BROWSER", testkit.BrowserPath())
			env.Setenv("JEV_MCP_BROWSER_ARGS", os.Getenv("JEV_MCP_BROWSER_ARGS")+" '"+strings.Join(testkit.BrowserArgs, "' '")+"'")
			env.Setenv("JEV_MCP_DOWNLOAD", "false")
			// The race detector otherwise waits a second at every exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.MkdirAll(home, 0o700)
		},
	})
}

// scriptExits is "exits CODE COMMAND...": exec, with an exact exit code.
func scriptExits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE COMMAND...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// scriptSite is "site VAR DIR": it serves DIR on loopback, sets VAR to its
// address, and appends each request's method and address to the file VAR.log.
func scriptSite(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: site VAR DIR")
	}
	log, err := os.OpenFile(ts.MkAbs(args[0]+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	ts.Check(err)
	files := http.FileServer(http.Dir(ts.MkAbs(args[1])))
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = log.WriteString(r.Method + " " + r.URL.String() + "\n")
		w.Header().Set("Cache-Control", "no-store")
		files.ServeHTTP(w, r)
	}))
	ts.Defer(func() {
		srv.Close()
		_ = log.Close()
	})
	ts.Setenv(args[0], srv.URL)
}
