// Package fakemodel serves the System One and chat-completions APIs on loopback
// for tests and benchmarks. It refuses what the real servers refuse, records
// every request, and leaves the pick to a function.
package fakemodel

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Key is the API key that the servers accept.
const Key = "fake-key-4f1d9c"

// Option is one offered answer.
type Option struct{ ID, Label string }

// Request is one well-formed request.
type Request struct {
	// N counts requests from 0.
	N      int
	Header http.Header
	Body   []byte
	Model  string
	// State is a System One request's state, or a chat's user message.
	State string
	// Instructions are the main question's, or a chat's system message.
	Instructions string
	// Options are the main question's, in the order sent. A chat's request for
	// field text has none.
	Options []Option
	// Values are the options of System One's side question "value".
	Values []Option
	// Questions are the ids of System One's questions, sorted.
	Questions []string
}

// Find returns the id of the first option whose "ID: label" holds every one of
// parts, or "". Find("CLICK:", `"Save"`) is the click on Save.
func (r Request) Find(parts ...string) string { return first(r.Options, parts) }

// FindValue is Find among Values.
func (r Request) FindValue(parts ...string) string { return first(r.Values, parts) }

func first(options []Option, parts []string) string {
	for _, o := range options {
		if !slices.ContainsFunc(parts, func(p string) bool { return !strings.Contains(o.ID+": "+o.Label, p) }) {
			return o.ID
		}
	}
	return ""
}

// Reply is what a server answers with.
type Reply struct {
	// Choice is sent whether or not it was offered.
	Choice string
	// Probability is Choice's: 0.9 if zero.
	Probability float64
	// Value answers the side question "value": its last option if empty.
	Value string
	// Done answers the side question "done". If nil, it agrees with Choice.
	Done *float64
	// Text answers a chat's request for field text.
	Text string

	// Status, if set, sends Body in place of an answer. An empty Body is the
	// real server's for that status.
	Status int
	Body   string
	// Hang holds the request until the client gives up or the server closes.
	Hang bool
}

// Script answers each request with the option that Find gives for the next of
// picks, or the pick itself if it is an id or finds none. The last repeats.
func Script(picks ...string) func(Request) Reply {
	return func(r Request) Reply {
		pick := picks[min(r.N, len(picks)-1)]
		isID := slices.ContainsFunc(r.Options, func(o Option) bool { return o.ID == pick })
		if id := r.Find(pick); id != "" && !isID {
			pick = id
		}
		return Reply{Choice: pick}
	}
}

// Server is a running fake. Close it when done.
type Server struct {
	// URL is the base URL to give a client.
	URL string

	http    *httptest.Server
	answer  func(Request) Reply
	closing chan struct{}

	mu          sync.Mutex
	requests    []Request
	hits        int
	connections int
}

// api is one protocol: how it reads a request, and words an answer or an error.
type api interface {
	// read returns a Reply with a Status to refuse the request.
	read(header http.Header, body []byte) (Request, Reply)
	answer(Request, Reply) any
	errorBody(status int) string
}

func start(base, route string, protocol api, answer func(Request) Reply) *Server {
	s := &Server{answer: answer, closing: make(chan struct{})}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits++
		s.mu.Unlock()
		if r.Method != http.MethodPost || r.URL.Path != base+route {
			http.NotFound(w, r)
			return
		}
		s.serve(w, r, protocol)
	}))
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.mu.Lock()
			s.connections++
			s.mu.Unlock()
		}
	}
	s.http.Start()
	s.URL = s.http.URL + base
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, protocol api) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 32<<20))
	request, reply := protocol.read(r.Header, body)
	switch {
	case err != nil:
		reply = Reply{Status: http.StatusRequestEntityTooLarge}
	case r.Header.Get("Content-Type") != "application/json":
		reply = Reply{Status: http.StatusUnsupportedMediaType}
	case reply.Status == 0:
		s.mu.Lock()
		request.N, request.Header, request.Body = len(s.requests), r.Header, body
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		reply = s.answer(request)
	}
	if reply.Hang {
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if reply.Status == 0 {
		if reply.Probability == 0 {
			reply.Probability = 0.9
		}
		_ = json.NewEncoder(w).Encode(protocol.answer(request, reply))
		return
	}
	if reply.Body == "" {
		reply.Body = protocol.errorBody(reply.Status)
	}
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, reply.Body)
}

// Requests returns the well-formed requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Hits counts all HTTP requests so far, refused ones included.
func (s *Server) Hits() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits
}

// Connections counts the connections accepted so far.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}

// Close stops the server.
func (s *Server) Close() {
	close(s.closing)
	s.http.Close()
}
