package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// user is a person with a home folder and settings of their own.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T, browser map[string]any) *user {
	t.Helper()
	u := &user{t: t, dir: t.TempDir()}
	browser["args"], browser["download"] = testkit.BrowserArgs, map[string]any{"enabled": false}
	settings := u.write("settings.json", map[string]any{"outputDir": u.dir, "recordVideo": false, "browser": browser})
	u.env = []string{"JEV_MCP_CONFIG=" + settings, "GORACE=atexit_sleep_ms=0"}
	return u
}

func (u *user) write(name string, value any) string {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	data, err := json.Marshal(value)
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	return path
}

// model gives the user a key for a new server that makes the picks in turn.
func (u *user) model(picks ...string) *testkit.ModelServer {
	server := testkit.SystemOneServer(testkit.ModelScript(picks...))
	u.t.Cleanup(server.Close)
	u.env = append(u.env, "JEV_MCP_POLICY=typesafe", "TYPESAFE_BASE_URL="+server.URL, "TYPESAFE_API_KEY="+testkit.ModelKey)
	return server
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "jev-mcp", append([]string{"run"}, args...)...)
	cmd.Env = append(os.Environ(), u.env...)
	return cmd
}

func (u *user) run(wantCode int, args ...string) string {
	u.t.Helper()
	cmd := u.command(args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != wantCode {
		u.t.Fatalf("run %q: %v, want exit code %d\n%s", args, err, wantCode, out)
	}
	return string(out)
}

// prove does a goal over MCP, and returns its planPath and tracePath.
func (u *user) prove(arguments map[string]any) (plan, trace string) {
	u.t.Helper()
	host, err := client.NewStdioMCPClient("jev-mcp", u.env)
	if err != nil {
		u.t.Fatal(err)
	}
	defer func() { _ = host.Close() }()
	if _, err := host.Initialize(u.t.Context(), mcp.InitializeRequest{}); err != nil {
		u.t.Fatal(err)
	}
	result, err := host.CallTool(u.t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "jev_run", Arguments: arguments}})
	if err != nil {
		u.t.Fatal(err)
	}
	fields, _ := result.StructuredContent.(map[string]any)
	plan, _ = fields["planPath"].(string)
	trace, _ = fields["tracePath"].(string)
	if fields["status"] != "verified" || plan == "" {
		u.t.Fatalf("jev_run: %v", result.Content)
	}
	return plan, trace
}

// editableDocs serves the Python docs, with a replacement made in every page.
func editableDocs(t *testing.T) (url string, edit func(from, to string)) {
	t.Helper()
	var edits atomic.Pointer[strings.Replacer]
	edits.Store(strings.NewReplacer())
	docs := testkit.PythonDocs(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, docs+r.URL.Path, nil)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer func() { _ = reply.Body.Close() }()
		body, _ := io.ReadAll(reply.Body)
		w.Header().Set("Content-Type", reply.Header.Get("Content-Type"))
		w.WriteHeader(reply.StatusCode)
		_, _ = edits.Load().WriteString(w, string(body))
	}))
	t.Cleanup(server.Close)
	return server.URL, func(from, to string) { edits.Store(strings.NewReplacer(from, to)) }
}

func TestFlowProvedOverMCPReplaysBreaksAndHeals(t *testing.T) {
	t.Parallel()
	docs, edit := editableDocs(t)
	u := newUser(t, map[string]any{})
	u.model(`"Library Reference"`, `"Built-in Constants"`)
	plan, _ := u.prove(map[string]any{
		"url": docs + "/", "goal": "Open Built-in Constants in the Library Reference",
		"verify": []string{"url-contains:constants.html", "text-contains:A small number of constants"},
	})

	idle := u.model("DONE")
	u.run(0, "--task-file", plan)
	edit("A small number of constants", "Internal error")
	if out := u.run(1, "--task-file", plan); !strings.Contains(out, "fail: text-contains:A small number") {
		t.Errorf("the broken check is not named:\n%s", out)
	}
	edit(">Library Reference<", ">Library Handbook<")
	if out := u.run(1, "--task-file", plan); !regexp.MustCompile(`step 1.*Library Reference.*Library Handbook`).MatchString(out) {
		t.Errorf("the step and the nearest control are not named:\n%s", out)
	}
	if idle.Hits() != 0 {
		t.Errorf("replays made %d requests to the model", idle.Hits())
	}

	healer := u.model(`"Library Handbook"`)
	u.run(0, "--task-file", plan, "--provider", "jev", "--save-plan", plan)
	if n := len(healer.Requests()); n != 1 {
		t.Errorf("healing one step took %d questions", n)
	}
	u.run(0, "--task-file", plan)
}

// waitFor starts cmd and returns the first line of its standard error that
// holds text.
func waitFor(t *testing.T, cmd *exec.Cmd, text string) string {
	t.Helper()
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var seen []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if seen = append(seen, lines.Text()); strings.Contains(lines.Text(), text) {
			return lines.Text()
		}
	}
	t.Fatalf("%s ended with no %q: %q", cmd.Path, text, seen)
	return ""
}

func TestRunningBrowserIsUsedAndLeftRunning(t *testing.T) {
	t.Parallel()
	path, err := browserfind.Find(testkit.BrowserPath())
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"--headless", "--no-sandbox", "--remote-debugging-port=0", "--user-agent=Hosted", "--user-data-dir=" + t.TempDir()}
	hosted := exec.Command(path, append(args, testkit.BrowserArgs...)...) //nolint:noctx // It is ended gently, so that its children end too.
	_, address, _ := strings.Cut(waitFor(t, hosted, "DevTools listening on "), "listening on ")
	t.Cleanup(func() {
		_ = hosted.Process.Signal(os.Interrupt)
		_ = hosted.Wait()
	})

	var strayed atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		strayed.CompareAndSwap(false, strings.HasPrefix(r.Host, "localhost"))
		_, _ = io.WriteString(w, `<!doctype html><a href="http://`+strings.Replace(r.Host, "127.0.0.1", "localhost", 1)+`">Away</a> `+r.UserAgent())
	}))
	defer site.Close()
	u := newUser(t, map[string]any{"cdpUrl": address})
	flow := u.write("flow.json", []any{map[string]any{"goal": "Look", "plan": []any{}, "verify": "text-contains:Hosted"}})
	u.run(0, "--start", site.URL, "--jobs", "2", flow, flow)
	out := u.run(1, "--start", site.URL, "--provider", "mock", "--goal", "Away", "--verify", "url-contains:localhost")
	if !strings.Contains(out, "stopped=blocked") || strayed.Load() {
		t.Errorf("the navigation was not stopped:\n%s", out)
	}
	u.run(0, "--start", site.URL, flow)

	strict := u.write("strict.json", map[string]any{"browser": map[string]any{"cdpUrl": address}, "resourceOrigins": []string{}})
	if out := u.run(2, "--config", strict, "--start", site.URL, flow); !strings.Contains(out, "resourceOrigins") {
		t.Errorf("the setting that cannot be kept is not named:\n%s", out)
	}
}

func TestInterrupt(t *testing.T) {
	t.Parallel()
	site := testkit.Serve(t, filepath.Join("testdata", "app"))
	for name, c := range map[string]struct {
		check, after string
		code         int
	}{
		"after the verdict, with --keep-open": {"text-contains:Offices", "press Ctrl-C", 0},
		"in mid-run":                          {"text-contains:Zebra", "step 1", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, map[string]any{})
			plan := []any{map[string]any{"type": "click", "target": "Cities"}, map[string]any{"type": "wait", "check": c.check, "ms": 30000}}
			cmd := u.command("--start", site, "--keep-open", "--json", u.write("flow.json", []any{map[string]any{"plan": plan, "verify": c.check}}))
			var stdout bytes.Buffer
			cmd.Stdout = &stdout
			waitFor(t, cmd, c.after)
			_ = cmd.Process.Signal(os.Interrupt)
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != c.code || !json.Valid(stdout.Bytes()) {
				t.Errorf("%v, want exit code %d and JSON; got %s", err, c.code, &stdout)
			}
		})
	}
}
