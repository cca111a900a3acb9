package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// machine is a user's set-up: a home, settings and an environment.
type machine struct {
	t                    *testing.T
	home, output, config string
	env                  []string
}

func newMachine(t *testing.T, settings obj, env ...string) *machine {
	t.Helper()
	home := t.TempDir()
	m := &machine{t: t, home: home, output: filepath.Join(home, "out"), config: filepath.Join(home, "config.json")}
	m.env = append([]string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "JEV_MCP_CONFIG=" + m.config, "JEV_MCP_BROWSER=" + testkit.BrowserPath()}, env...)
	m.configure(settings)
	return m
}

// configure writes the settings, over defaults that keep a test on loopback.
func (m *machine) configure(settings obj) {
	browser := obj{"args": testkit.BrowserArgs, "download": obj{"enabled": false}}
	all := obj{"outputDir": m.output, "recordVideo": false, "callBudgetMs": 100_000}
	maps.Copy(all, settings)
	if extra, ok := settings["browser"].(obj); ok {
		maps.Copy(browser, extra)
	}
	all["browser"] = browser
	m.write("config.json", string(must(json.Marshal(all))))
}

func (m *machine) write(name, content string) string {
	path := filepath.Join(m.home, name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		m.t.Fatal(err)
	}
	return path
}

func (m *machine) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Dir = m.env, m.home
	return cmd
}

// stdio starts the server and talks to it directly.
func (m *machine) stdio(h host) *client {
	m.t.Helper()
	return connect(m.t, m.command(testkit.Binary(m.t)), h)
}

// listen starts the server on an HTTP transport and returns its address.
func (m *machine) listen(transport string) string {
	m.t.Helper()
	cmd := m.command(testkit.Binary(m.t), "serve", "--transport", transport, "--listen", "127.0.0.1:0")
	stderr := bufio.NewReader(must(cmd.StderrPipe()))
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	line, _ := stderr.ReadString('\n')
	exited := make(chan error)
	go func() {
		_, _ = io.Copy(m.t.Output(), stderr)
		exited <- cmd.Wait()
	}()
	m.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := await(m.t, exited, "the server to exit"); err != nil {
			m.t.Errorf("the server ended with %v", err)
		}
	})
	address := regexp.MustCompile(`http://\S+`).FindString(line)
	if address == "" {
		m.t.Fatalf("the server did not say where it listens: %q", line)
	}
	return address
}

// official talks to a new server through an official TypeScript client.
func (m *machine) official(version, transport string, h host) *client {
	m.t.Helper()
	if transport == "stdio" {
		return m.relay(version, transport, testkit.Binary(m.t), h)
	}
	return m.relay(version, transport, m.listen(transport), h)
}

func (m *machine) relay(version, transport, address string, h host) *client {
	m.t.Helper()
	testkit.NodeModule(m.t, "@modelcontextprotocol")
	return connect(m.t, m.command(testkit.Node(), filepath.Join(testkit.Root(), "e2e", "drivers", "relay.js"), version, transport, address), h)
}

// typesafe returns the settings that put a fake System One server in charge.
func typesafe(t *testing.T, answer func(testkit.ModelRequest) testkit.ModelReply) (obj, *testkit.ModelServer) {
	model := testkit.SystemOneServer(answer)
	t.Cleanup(model.Close)
	return obj{"policy": "typesafe", "typesafe": obj{"baseUrl": model.URL, "apiKey": testkit.ModelKey}}, model
}

// picking is a host's model that picks the option with the first of names that is offered.
func picking(names ...string) func(system, user string) (string, error) {
	return func(_, user string) (string, error) {
		choice := firstOffered(testkit.PromptOptions(user), names...)
		return fmt.Sprintf(`I would go with {"choice": %q, "probability": 0.9}.`, choice), nil
	}
}

func firstOffered(options []testkit.ModelOption, names ...string) string {
	for _, name := range names {
		if id := (testkit.ModelRequest{Options: options}).Find(name); id != "" {
			return id
		}
	}
	return "BLOCKED"
}
