// Package script runs a caller's JavaScript, which can do nothing but ask the run for steps.
//
// The engine is QuickJS, as modernc.org/quickjs has it in Go. Unlike goja it holds a script to a memory limit.
// Neither can be interrupted in its own loops, as in [].indexOf.call({length: 2**53}), so it runs in a child
// process of this same program, which is killed. One is kept for a while after a script, to spare the next its start.
package script

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// The limits on a script. MaxThinking is its own time in all, apart from that of its steps.
const (
	MaxSource   = 100_000
	MaxThinking = 10 * time.Second
	maxMemory   = 64 << 20
	// maxMessage has room for the prelude's longest call, at three bytes a character.
	maxMessage = 48 << 20
	keepFor    = time.Minute
)

// ErrThinking means that a script has spent [MaxThinking].
var ErrThinking = fmt.Errorf("it ran for %v on its own, apart from its steps, which is its time budget; is a loop endless?", MaxThinking)

// opening is the first message to the engine, and Reply any other.
type opening struct {
	Source    string   `json:"source"`
	Functions []string `json:"functions"`
	// Runs is false to only parse it.
	Runs bool `json:"runs"`
}

// Reply answers a call. With an Error, the call throws.
type Reply struct {
	Value any    `json:"value,omitempty"`
	Error string `json:"error,omitempty"`
}

// Message is what a script says next: a call, or its end if Function is empty.
type Message struct {
	Function  string          `json:"function"`
	Arguments json.RawMessage `json:"arguments"`
	// Line is that of the call or of the error, from 1. It is 0 if that is not known.
	Line int `json:"line"`
	// Value is what it returned, if anything, and Error what it threw or which limit it met.
	Value *string `json:"value"`
	Error string  `json:"error"`
	// FromStep says that the error is a step's, which nothing caught.
	FromStep bool `json:"fromStep"`
}

// Script is one that has begun. Close it when done.
type Script struct {
	engine   *engine
	thinking time.Duration
	// ended says that the engine has said its last, and so may serve another script.
	ended bool
}

// Check parses a script, and runs none of it. An error names the line.
func Check(source string) error {
	s, err := begin(opening{Source: source, Functions: []string{}})
	if err != nil {
		return err
	}
	defer s.Close()
	end, err := s.Next(context.Background())
	if err == nil && end.Error != "" {
		err = fmt.Errorf("line %d: %s", end.Line, end.Error)
	}
	return err
}

// Start begins a script that may call the functions with those names.
func Start(source string, functions []string) (*Script, error) {
	return begin(opening{Source: source, Functions: functions, Runs: true})
}

func begin(first opening) (*Script, error) {
	if len(first.Source) > MaxSource {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d", len(first.Source), MaxSource)
	}
	if kept := takeKept(); kept != nil {
		if kept.send(first) == nil {
			return &Script{engine: kept}, nil
		}
		kept.stop() // Something has ended it meanwhile.
	}
	e, err := startEngine()
	if err != nil {
		return nil, fmt.Errorf("starting the script engine: %w", err)
	}
	_ = e.send(first) // Next tells of an engine that has gone.
	return &Script{engine: e}, nil
}

// Next waits for the script's next call or its end. If ctx ends first, so does the script, at once.
func (s *Script) Next(ctx context.Context) (m Message, err error) {
	began := time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, MaxThinking-s.thinking, ErrThinking)
	defer cancel()
	spare := context.AfterFunc(ctx, s.engine.kill)
	heard := s.engine.lines.Scan()
	s.thinking += time.Since(began)
	switch {
	case !spare():
		return m, context.Cause(ctx)
	case !heard:
		return m, errors.New("its engine ended unexpectedly")
	}
	err = json.Unmarshal(s.engine.lines.Bytes(), &m)
	s.ended = err == nil && m.Function == ""
	return m, err
}

// Answer lets the script go on from its call.
func (s *Script) Answer(reply Reply) {
	_ = s.engine.send(reply) // Next tells of an engine that has gone.
}

// Close ends the script wherever it stands. It is safe to call twice.
func (s *Script) Close() {
	e := s.engine
	s.engine = nil
	if e != nil && (!s.ended || !keep(e)) {
		e.stop()
	}
}

// engine is the child process. It ends when its input does, so it never outlives us.
type engine struct {
	cmd   *exec.Cmd
	input io.WriteCloser
	lines *bufio.Scanner
}

func startEngine() (*engine, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	e := &engine{cmd: exec.Command(self, engineArgument)}
	e.cmd.Env = []string{}
	if e.input, err = e.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := e.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	e.lines = linesOf(output)
	return e, e.cmd.Start()
}

func linesOf(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxMessage)
	return lines
}

func (e *engine) send(message any) error { return json.NewEncoder(e.input).Encode(message) }

func (e *engine) kill() { _ = e.cmd.Process.Kill() }

func (e *engine) stop() {
	e.kill()
	_ = e.cmd.Wait() // It ends by our signal.
}

// kept is the one engine that waits for a script.
var kept struct {
	sync.Mutex
	engine *engine
	expiry *time.Timer
}

func keep(e *engine) bool {
	kept.Lock()
	defer kept.Unlock()
	if kept.engine != nil {
		return false
	}
	kept.engine = e
	kept.expiry = time.AfterFunc(keepFor, func() {
		if e := takeKept(); e != nil {
			e.stop()
		}
	})
	return true
}

func takeKept() (e *engine) {
	kept.Lock()
	defer kept.Unlock()
	e, kept.engine = kept.engine, nil
	if e != nil {
		kept.expiry.Stop()
	}
	return e
}
