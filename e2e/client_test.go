// Package e2e drives the built binary as hosts do, with a real browser.
package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"sync"
	"testing"
	"time"
	"unicode/utf8"
)

// patience bounds every wait. It is long so that a loaded machine passes.
const patience = 2 * time.Minute

type obj = map[string]any

// host is the side of a conversation that a test controls.
type host struct {
	// model answers sampling requests. If it is nil, sampling is not declared.
	model        func(system, user string) (string, error)
	experimental obj
	// thinking is how many tokens the model spends first. A request whose cap is no higher gets cutOff.
	thinking int
	cutOff   obj
}

// client speaks JSON-RPC lines to a process: the server itself, or the relay
// to an official client. It fails the test on any line that is not a message.
type client struct {
	t      *testing.T
	host   host
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.ReadCloser
	// hello is the answer to initialize.
	hello struct{ Instructions, ProtocolVersion string }
	// exited is closed once the process has ended.
	exited chan struct{}

	mu       sync.Mutex
	lastID   int
	waiting  map[string]chan message
	progress []string
	received bytes.Buffer
	shown    string
}

type message struct {
	JSONRPC string
	ID      json.RawMessage
	Method  string
	Params  struct {
		Message, SystemPrompt string
		MaxTokens             int
		Messages              []struct{ Content struct{ Text string } }
	}
	Result json.RawMessage
	Error  *struct{ Message string }
}

func connect(t *testing.T, cmd *exec.Cmd, h host) *client {
	t.Helper()
	c := &client{t: t, host: h, cmd: cmd, waiting: map[string]chan message{}, exited: make(chan struct{})}
	c.stdin = must(cmd.StdinPipe())
	c.stdout = must(cmd.StdoutPipe())
	if cmd.Stderr == nil {
		cmd.Stderr = t.Output()
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		c.read()
		_ = cmd.Wait()
		close(c.exited)
	}()
	t.Cleanup(c.close)

	capabilities := obj{}
	if h.model != nil {
		capabilities["sampling"] = obj{}
	}
	if h.experimental != nil {
		capabilities["experimental"] = h.experimental
	}
	hello := c.request("initialize", obj{"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": obj{"name": "e2e", "version": "1"}})
	if err := json.Unmarshal(hello, &c.hello); err != nil {
		t.Fatal(err)
	}
	c.send(obj{"method": "notifications/initialized"})
	return c
}

func (c *client) close() {
	_ = c.stdin.Close()
	select {
	case <-c.exited:
	case <-time.After(patience):
		c.t.Error("the process outlived its input")
		_ = c.cmd.Process.Kill()
	}
}

func (c *client) read() {
	lines := bufio.NewScanner(c.stdout)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		var m message
		if err := json.Unmarshal(lines.Bytes(), &m); err != nil || m.JSONRPC != "2.0" || !utf8.Valid(lines.Bytes()) {
			c.t.Errorf("stdout has a line that is not JSON-RPC: %q", lines.Text())
			continue
		}
		c.mu.Lock()
		c.received.Write(lines.Bytes())
		switch m.Method {
		case "":
			c.waiting[string(m.ID)] <- m
		case "notifications/progress":
			c.progress = append(c.progress, m.Params.Message)
		case "sampling/createMessage":
			go c.sample(m)
		case "relay/error":
			c.t.Logf("the client reports: %s", m.Params.Message)
		}
		c.mu.Unlock()
	}
}

func (c *client) sample(m message) {
	if c.host.model == nil {
		c.t.Error("the server asked for sampling, which was not declared")
		return
	}
	if m.Params.MaxTokens <= c.host.thinking {
		reply := maps.Clone(c.host.cutOff)
		reply["id"] = m.ID
		c.send(reply)
		return
	}
	text, err := c.host.model(m.Params.SystemPrompt, m.Params.Messages[0].Content.Text)
	if err != nil {
		c.send(obj{"id": m.ID, "error": obj{"code": -1, "message": err.Error()}})
		return
	}
	c.send(obj{"id": m.ID, "result": obj{"role": "assistant", "model": "scripted", "content": obj{"type": "text", "text": text}}})
}

func (c *client) send(m obj) {
	m["jsonrpc"] = "2.0"
	// A process that has gone shows as a request with no answer.
	_, _ = c.stdin.Write(append(must(json.Marshal(m)), '\n'))
}

// pending is a request that has been sent.
type pending struct {
	c     *client
	id    int
	reply chan message
}

func (c *client) begin(method string, params obj) pending {
	c.mu.Lock()
	c.lastID++
	p := pending{c: c, id: c.lastID, reply: make(chan message, 1)}
	c.waiting[fmt.Sprint(p.id)] = p.reply
	c.mu.Unlock()
	c.send(obj{"id": p.id, "method": method, "params": params})
	return p
}

func (p pending) wait() json.RawMessage {
	p.c.t.Helper()
	m := await(p.c.t, p.reply, "the server's reply")
	if m.Error != nil {
		p.c.t.Fatalf("protocol error: %s", m.Error.Message)
	}
	return m.Result
}

func (p pending) cancel() {
	p.c.send(obj{"method": "notifications/cancelled", "params": obj{"requestId": p.id}})
}

func (c *client) request(method string, params obj) json.RawMessage {
	c.t.Helper()
	return c.begin(method, params).wait()
}

func (c *client) start(tool string, args obj) pending {
	return c.begin("tools/call", obj{"name": tool, "arguments": args, "_meta": obj{"progressToken": tool}})
}

func (c *client) call(tool string, args obj) result {
	c.t.Helper()
	return c.start(tool, args).result()
}

// transcript returns all that the server has sent, and its progress messages.
func (c *client) transcript() (all string, progress []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.received.String(), c.progress
}

func await[T any](t *testing.T, ch <-chan T, what string) T {
	t.Helper()
	select {
	case v := <-ch:
		return v
	case <-time.After(patience):
		t.Fatalf("gave up waiting for %s", what)
		panic("unreachable")
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
