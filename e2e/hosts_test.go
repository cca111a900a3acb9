package e2e

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestSamplingOnEveryTransport(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "sse", "http"} {
		t.Run(transport, func(t *testing.T) {
			s := newSite(t)
			c := newMachine(t, nil, "JEV_MCP_TOKEN=a-token-for-this-test").official("v1", transport, host{model: picking(`"Next"`)})
			if !strings.Contains(string(c.request("tools/list", obj{})), "jev_run") || !strings.Contains(c.hello.Instructions, "untrusted") {
				t.Error("the client did not get the tools and the instructions")
			}
			// More decisions than input_required rounds would allow.
			c.call("jev_run", s.walk(12)).is("verified")
			s.saw(t, steps(12)...)
			if _, progress := c.transcript(); len(progress) < 11 {
				t.Errorf("%d progress messages, want one for each step", len(progress))
			}
		})
	}
}

func TestRevision2026PausesBeforeTheRoundLimit(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			s := newSite(t)
			c := newMachine(t, nil).official("v2-2026", transport, host{model: func(system, user string) (string, error) {
				if strings.Contains(user, "socks") {
					return searching(system, user)
				}
				return picking(`"Next"`)(system, user)
			}})
			if c.hello.ProtocolVersion != "2026-07-28" {
				t.Fatalf("the revision is %q", c.hello.ProtocolVersion)
			}
			r := c.call("jev_run", s.walk(12)).is("paused")
			s.saw(t, steps(9)...)
			if r = c.call("jev_run", obj{"resume": r.Resume}).is("verified"); r.Decisions != 12 {
				t.Errorf("%d decisions, want 12", r.Decisions)
			}
			c.call("jev_run", s.search()).is("verified")
			s.saw(t, append(steps(12), "wool socks")...)
		})
	}
}

func TestProbingClientFallsBackOnSSE(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	newMachine(t, nil).official("v2", "sse", host{model: picking(`"Next"`)}).call("jev_run", s.walk(2)).is("verified")
}

func TestClientThatCancelsOrDropsEndsItsRun(t *testing.T) {
	t.Parallel()
	for _, way := range [][2]string{{"v1", "sse"}, {"v1", "http"}, {"v2-2026", "http"}} {
		t.Run(way[0]+" "+way[1], func(t *testing.T) {
			s, m := newSite(t), newMachine(t, nil)
			address := m.listen(way[1])
			leaving, staying := m.relay(way[0], way[1], address, host{}), m.relay(way[0], way[1], address, host{})
			for _, leave := range []func(pending){pending.cancel, func(pending) { _ = leaving.cmd.Process.Kill() }} {
				// Left alone, this would keep the browser busy for longer than the test waits.
				plan := []obj{{"type": "navigate", "url": s.url + "/shop.html"}}
				for range 6 {
					plan = append(plan, obj{"type": "wait", "ms": 30_000})
				}
				_, before := leaving.transcript()
				run := leaving.start("jev_run", obj{"plan": plan})
				eventually(t, "the first step", func() bool { _, now := leaving.transcript(); return len(now) > len(before) })
				waiting := staying.start("jev_state", obj{"read": true})
				leave(run)
				waiting.result().ok()
				if _, now := leaving.transcript(); len(now) > len(before)+1 {
					t.Errorf("the run went on: %q", now)
				}
			}
		})
	}
}

func TestHTTPGuards(t *testing.T) {
	t.Parallel()
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}}`
	for _, transport := range []string{"sse", "http"} {
		open, closed := newMachine(t, nil).listen(transport), newMachine(t, nil, "JEV_MCP_TOKEN=sesame").listen(transport)
		for _, tc := range []struct {
			address, header, value string
			want                   int
		}{
			{open, "Accept", "application/json, text/event-stream", http.StatusOK},
			{open, "Origin", open[:strings.LastIndex(open, "/")], http.StatusOK},
			{open, "Origin", "https://other.test", http.StatusForbidden},
			{open, "Origin", "http://127.0.0.1:1", http.StatusForbidden},
			{open, "Origin", "null", http.StatusForbidden},
			{open, "Host", "rebound.test", http.StatusForbidden},
			{closed, "Accept", "*/*", http.StatusUnauthorized},
			{closed, "Authorization", "Bearer wrong", http.StatusUnauthorized},
			{closed, "Authorization", "Bearer sesame", http.StatusOK},
		} {
			request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, tc.address, nil))
			if transport == "http" {
				request = must(http.NewRequestWithContext(t.Context(), http.MethodPost, tc.address, strings.NewReader(hello)))
				request.Header.Set("Content-Type", "application/json")
			}
			request.Header.Set(tc.header, tc.value)
			if tc.header == "Host" {
				request.Host = tc.value
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			if response.StatusCode != tc.want || response.Header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %s: %s: got %s and %v, want %d and no CORS", transport, tc.header, tc.value, response.Status, response.Header, tc.want)
			}
		}
	}
}

func TestServeRefusesBadFlags(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"JEV_MCP_TOKEN":      {"--transport", "http", "--listen", "0.0.0.0:0"},
		"HOST:PORT":          {"--transport", "sse", "--listen", "8931"},
		"stdio, sse or http": {"--transport", "pigeon"},
		"--transport":        {"--listen", "127.0.0.1:0"},
	} {
		cmd := newMachine(t, nil).command(testkit.Binary(t), append([]string{"serve"}, args...)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("serve %v: exit %d with %q, want 2 and %q", args, cmd.ProcessState.ExitCode(), out, want)
		}
	}
}

func npmCommand(t *testing.T, name string) string {
	return filepath.Join(testkit.NodeModule(t, ".bin"), name)
}

func TestInspectorCompletesAGoal(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, obj{"policy": "keyword"}, "MCP_INSPECTOR_SECRET_STORE=memory")
	cmd := m.command(testkit.Node(), npmCommand(t, "mcp-inspector"), "--cli", testkit.Binary(t), "-e", "JEV_MCP_CONFIG="+m.config,
		"--method", "tools/call", "--tool-name", "jev_run",
		"--tool-arg", "goal=Click Next", "--tool-arg", "url="+s.url+"/step/0", "--tool-arg", `verify=["text-contains:is step 2."]`)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	var got struct{ StructuredContent struct{ Status string } }
	if err != nil || json.Unmarshal(out, &got) != nil || got.StructuredContent.Status != "verified" {
		t.Errorf("the Inspector ended with %v:\n%s", err, out)
	}
	s.saw(t, steps(2)...)
}

// The suite's other scenarios call tools, prompts and resources of its own fixture server.
func TestConformance(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil)
	address := m.listen("http")
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"} {
		out, err := m.command(testkit.Node(), npmCommand(t, "conformance"), "server", "--url", address, "--scenario", scenario).CombinedOutput()
		if err != nil || !strings.Contains(string(out), ", 0 failed") || strings.Contains(string(out), "Passed: 0/") {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
	}
}
