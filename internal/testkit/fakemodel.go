package testkit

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

// ModelKey is the API key that the servers accept.
const ModelKey = "fake-key-4f1d9c"

// ModelOption is one offered answer.
type ModelOption struct{ ID, Label string }

// ModelRequest is one well-formed request.
type ModelRequest struct {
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
	Options []ModelOption
	// Values are the options of System One's side question "value".
	Values []ModelOption
	// Questions are the ids of System One's questions, sorted.
	Questions []string
}

// Find returns the id of the first option whose "ID: label" holds every one of
// parts, or "". Find("CLICK:", `"Save"`) is the click on Save.
func (r ModelRequest) Find(parts ...string) string { return first(r.Options, parts) }

// FindValue is Find among Values.
func (r ModelRequest) FindValue(parts ...string) string { return first(r.Values, parts) }

func first(options []ModelOption, parts []string) string {
	for _, o := range options {
		if !slices.ContainsFunc(parts, func(p string) bool { return !strings.Contains(o.ID+": "+o.Label, p) }) {
			return o.ID
		}
	}
	return ""
}

// ModelReply is what a server answers with.
type ModelReply struct {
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
	// Thinking is how many tokens a chat model spends first. If the request's cap is no higher, there is no answer.
	Thinking int

	// Status, if set, sends Body in place of an answer. An empty Body is the
	// real server's for that status.
	Status int
	Body   string
	// Hang holds the request until the client gives up or the server closes.
	Hang bool
}

// ModelScript answers each request with the option that Find gives for the next of
// picks, or the pick itself if it is an id or finds none. The last repeats.
func ModelScript(picks ...string) func(ModelRequest) ModelReply {
	return func(r ModelRequest) ModelReply {
		pick := picks[min(r.N, len(picks)-1)]
		isID := slices.ContainsFunc(r.Options, func(o ModelOption) bool { return o.ID == pick })
		if id := r.Find(pick); id != "" && !isID {
			pick = id
		}
		return ModelReply{Choice: pick}
	}
}

// ModelServer stands in for a model's server, on loopback. It refuses what the
// real servers refuse, records every request, and leaves the pick to a function.
// Close it when done.
type ModelServer struct {
	// URL is the base URL to give a client.
	URL string

	http    *httptest.Server
	answer  func(ModelRequest) ModelReply
	closing chan struct{}

	mu          sync.Mutex
	requests    []ModelRequest
	hits        int
	connections int
}

// api is one protocol: how it reads a request, and words an answer or an error.
type api interface {
	// read returns a ModelReply with a Status to refuse the request.
	read(header http.Header, body []byte) (ModelRequest, ModelReply)
	answer(ModelRequest, ModelReply) any
	errorBody(status int) string
}

func start(base, route string, protocol api, answer func(ModelRequest) ModelReply) *ModelServer {
	s := &ModelServer{answer: answer, closing: make(chan struct{})}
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

func (s *ModelServer) serve(w http.ResponseWriter, r *http.Request, protocol api) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 32<<20))
	request, reply := protocol.read(r.Header, body)
	switch {
	case err != nil:
		reply = ModelReply{Status: http.StatusRequestEntityTooLarge}
	case r.Header.Get("Content-Type") != "application/json":
		reply = ModelReply{Status: http.StatusUnsupportedMediaType}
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
func (s *ModelServer) Requests() []ModelRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Hits counts all HTTP requests so far, refused ones included.
func (s *ModelServer) Hits() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits
}

// Connections counts the connections accepted so far.
func (s *ModelServer) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}

// Close stops the server.
func (s *ModelServer) Close() {
	close(s.closing)
	s.http.Close()
}
