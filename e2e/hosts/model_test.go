//go:build hosts

package hosts

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

type obj = map[string]any

// patience is how long a host may take to come back to its model.
const patience = 3 * time.Minute

// tool is a function as a host offers it to its model.
type tool struct {
	namespace, name string
	description     string
	parameters      gjson.Result
}

// toolCall is a model's use of a tool.
type toolCall struct {
	id        string
	tool      tool
	arguments obj
}

// request is what a host sent to its model, in any protocol.
type request struct {
	tools []tool
	// results holds the text that answers each call, by the call's id.
	results map[string]string
	// images counts the pictures that were sent as pictures.
	images int
	// text is all else that was sent.
	text string
}

// reply is a model's turn: calls, or else words.
type reply struct {
	calls []toolCall
	text  string
}

// protocol is one provider's streaming API.
type protocol struct {
	read func(body gjson.Result) request
	// events returns the server-sent events of a reply.
	events func(reply) []obj
}

// model is a provider's server whose turns the test writes.
type model struct {
	url      string
	requests chan request
	replies  chan reply
}

// newModel starts a server. A request that offers no tools is not part of the
// conversation: it asks for a title, or for a sample. aside answers those.
func newModel(t *testing.T, api protocol, aside func(request) string) *model {
	m := &model{requests: make(chan request), replies: make(chan reply)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || !gjson.ValidBytes(body) {
			http.NotFound(w, r)
			return
		}
		parsed := gjson.ParseBytes(body)
		asked := api.read(parsed)
		asked.text, asked.images = contents(parsed)
		var answer reply
		if len(asked.tools) == 0 {
			answer.text = aside(asked)
		} else {
			answer = m.exchange(t, asked)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range api.events(answer) {
			fmt.Fprintf(w, "data: %s\n\n", encode(event))
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// exchange hands a request to the test, and returns its reply.
func (m *model) exchange(t *testing.T, asked request) (answer reply) {
	select {
	case m.requests <- asked:
	case <-t.Context().Done():
	}
	select {
	case answer = <-m.replies:
	case <-t.Context().Done():
	}
	return answer
}

// contents returns every string of a request, apart from its pictures, which it counts.
func contents(value gjson.Result) (text string, images int) {
	switch {
	case value.Get("inlineData").Exists() || value.Get("image_url").Exists():
		return "", 1
	case value.Type != gjson.JSON:
		return value.String(), 0
	}
	var parts []string
	for child := range value.Values() {
		inner, count := contents(child)
		parts = append(parts, inner)
		images += count
	}
	return strings.Join(parts, "\n"), images
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
