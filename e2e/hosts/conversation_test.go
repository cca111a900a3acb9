//go:build hosts

package hosts

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// conversation is one run of a host's command, with the test as its model.
type conversation struct {
	t     *testing.T
	model *model
	added obj
	// last is the request that waits for the model's next turn.
	last  request
	calls int

	// exited is closed once the host has ended, with err and output.
	exited chan struct{}
	err    error
	output bytes.Buffer
}

// use is a call of one of our tools, by its own name.
type use struct {
	name      string
	arguments obj
}

// converse starts the host, and waits for its first request.
func converse(m *machine, model *model, command []string, added obj) *conversation {
	c := &conversation{t: m.t, model: model, added: added, exited: make(chan struct{})}
	cmd := m.command(m.t.Context(), command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = &c.output, &c.output
	// Some hosts run in a child of the process that is started.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	err := cmd.Start()
	if err != nil {
		m.t.Fatalf("%v; `make test-hosts` installs the hosts", err)
	}
	go func() {
		c.err = cmd.Wait()
		close(c.exited)
	}()
	m.t.Cleanup(func() {
		<-c.exited
		if m.t.Failed() {
			m.t.Logf("the host printed:\n%s", &c.output)
		}
	})
	c.listen()
	return c
}

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{200,}`)

// listen waits for the host's next request.
func (c *conversation) listen() {
	c.t.Helper()
	select {
	case c.last = <-c.model.requests:
	case <-c.exited:
		c.t.Fatalf("the host ended early: %v", c.err)
	case <-time.After(patience):
		c.t.Fatal("the host did not come back to its model")
	}
	encoded := base64Run.FindString(c.last.text)
	if encoded != "" {
		c.t.Fatalf("%d characters of Base64 reached the model as text", len(encoded))
	}
}

// tool finds one of our tools among those offered. Each host has its own prefix for it.
func (c *conversation) tool(name string) tool {
	c.t.Helper()
	var offered []string
	for _, each := range c.last.tools {
		if strings.HasSuffix(each.name, name) {
			return each
		}
		offered = append(offered, each.name)
	}
	c.t.Fatalf("the model is not offered %s, only %q", name, offered)
	return tool{}
}

// turn makes calls in one turn, and returns the text that reached the model for each.
func (c *conversation) turn(uses ...use) []string {
	c.t.Helper()
	var answer reply
	for _, each := range uses {
		c.calls++
		arguments := maps.Clone(each.arguments)
		maps.Copy(arguments, c.added)
		answer.calls = append(answer.calls, toolCall{id: fmt.Sprint("call_", c.calls), tool: c.tool(each.name), arguments: arguments})
	}
	c.model.replies <- answer
	c.listen()
	var results []string
	for _, call := range answer.calls {
		results = append(results, c.last.results[call.id])
		c.t.Logf("%s %s\n%s", call.tool.name, encode(call.arguments), c.last.results[call.id])
	}
	return results
}

// run makes one call of jev_run.
func (c *conversation) run(arguments obj) string {
	c.t.Helper()
	return c.turn(use{"jev_run", arguments})[0]
}

// end gives the model's last words, which the host must print before it exits well.
func (c *conversation) end() {
	c.t.Helper()
	const words = "The socks are on their way."
	c.model.replies <- reply{text: words}
	select {
	case <-c.exited:
	case <-time.After(patience):
		c.t.Fatal("the host did not end")
	}
	if c.err != nil || !strings.Contains(c.output.String(), words) {
		c.t.Errorf("the host ended with %v, and should have printed %q", c.err, words)
	}
}
