package policy_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

func newSystemOne(t *testing.T, c policy.SystemOneConfig) *policy.SystemOne {
	t.Helper()
	s, err := policy.NewSystemOne(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func jev(t *testing.T, reply testkit.ModelReply) (*policy.SystemOne, *testkit.ModelServer) {
	t.Helper()
	srv := testkit.SystemOneServer(func(testkit.ModelRequest) testkit.ModelReply { return reply })
	t.Cleanup(srv.Close)
	return newSystemOne(t, policy.SystemOneConfig{BaseURL: srv.URL, APIKey: testkit.ModelKey}), srv
}

func TestSystemOneAsksEverythingInOneRequest(t *testing.T) {
	s, srv := jev(t, testkit.ModelReply{Choice: "TYPE_TEXT:e3", Probability: 0.82, Value: "query", Done: new(0.06)})
	q := runQuestion()
	q.Values, q.AskDone = []policy.Option{{ID: "query", Label: `"kettle"`}}, true
	a, err := s.Choose(t.Context(), q)
	if err != nil || a.Choice != "TYPE_TEXT:e3" || a.Value != "query" || a.Model != testkit.SystemOneModel || len(a.Probabilities) != len(q.Options) {
		t.Fatalf("got %+v (%v)", a, err)
	}
	wantNumber(t, "probability", a.Probability, 0.82)
	wantNumber(t, "confidence", a.Confidence, 0.8)
	wantNumber(t, "the value's probability", a.ValueProbability, 0.82)
	wantNumber(t, "done", a.Done, 0.06)
	wantNumber(t, "cost", a.CostUSD, float64(*a.InputTokens)*0.042/1e6)

	r := srv.Requests()[0]
	if srv.Hits() != 1 || r.Model != "jev-latest" || r.State != q.State || !slices.Equal(r.Questions, []string{"action", "done", "value"}) {
		t.Errorf("%d requests, the first %s", srv.Hits(), r.Body)
	}
	if !slices.EqualFunc(r.Options, q.Options, func(a testkit.ModelOption, b policy.Option) bool { return a.ID == b.ID && a.Label == b.Label }) {
		t.Errorf("the options arrived as %q", r.Options)
	}
	if strings.Count(string(r.Body), q.Goal) != 3 || r.Header.Get("User-Agent") != "jev-mcp" {
		t.Errorf("a question lacks the goal, or the request its user agent: %v %s", r.Header, r.Body)
	}
}

func TestSystemOneMayRefuseTheOnlyValue(t *testing.T) {
	s, _ := jev(t, testkit.ModelReply{Choice: "TYPE_TEXT:e3"}) // the fake picks the last of the values
	q := runQuestion()
	q.Values = []policy.Option{{ID: "query", Label: `"kettle"`}}
	if a, err := s.Choose(t.Context(), q); err != nil || a.Value != "" {
		t.Errorf("value = %q (%v), want none", a.Value, err)
	}
}

func TestSystemOneNamesTheFieldWhenTheValueIsInDoubt(t *testing.T) {
	srv := testkit.SystemOneServer(func(r testkit.ModelRequest) testkit.ModelReply {
		if len(r.Options) > 0 {
			return testkit.ModelReply{Choice: "TYPE_TEXT:e2", Value: "name", Probability: 0.55}
		}
		return testkit.ModelReply{Value: "city"}
	})
	defer srv.Close()
	a, err := newSystemOne(t, policy.SystemOneConfig{BaseURL: srv.URL, APIKey: testkit.ModelKey}).Choose(t.Context(), policy.Question{
		Options: []policy.Option{{ID: "TYPE_TEXT:e1", Label: `textbox "Name"`}, {ID: "TYPE_TEXT:e2", Label: `textbox "Town"`}},
		Values:  []policy.Option{{ID: "city", Label: `"Quito"`}, {ID: "name", Label: `"Ana"`}},
	})
	requests := srv.Requests()
	if err != nil || a.Choice != "TYPE_TEXT:e2" || a.Value != "city" || len(requests) != 2 || !strings.Contains(string(requests[1].Body), "Town") {
		t.Fatalf("got %+v (%v) from %d requests", a, err, len(requests))
	}
	if want := len(requests[0].Body)/4 + len(requests[1].Body)/4; *a.InputTokens != want {
		t.Errorf("%d input tokens, want %d for both requests", *a.InputTokens, want)
	}
}

func TestSystemOneKeepsOneConnection(t *testing.T) {
	opened, requests := make(chan struct{}, 100), make(chan struct{}, 100)
	drain := func(events chan struct{}) (n int) {
		for ; len(events) > 0; n++ {
			<-events
		}
		return n
	}
	srv := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests <- struct{}{}
		fmt.Fprint(w, `{"answers": {"action": {"choice": "DONE"}}}`)
	}))
	srv.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened <- struct{}{}
		}
	}
	srv.Start()
	defer srv.Close()
	s := newSystemOne(t, policy.SystemOneConfig{BaseURL: srv.URL})
	for range 5 {
		if _, err := s.Choose(t.Context(), runQuestion()); err != nil {
			t.Fatal(err)
		}
	}
	if asked, connections := drain(requests), drain(opened); asked != 5 || connections != 1 {
		t.Fatalf("5 decisions took %d requests on %d connections", asked, connections)
	}
	srv.CloseClientConnections()
	if _, err := s.Choose(t.Context(), runQuestion()); err != nil {
		t.Errorf("after the server dropped the connection: %v", err)
	}
}

func TestSystemOneFailures(t *testing.T) {
	for _, c := range []struct {
		status                int
		body, words, category string
	}{
		{429, "", "rate limit", "rate_limited"},
		{529, "", "overloaded", "overloaded"},
		{401, `{"detail": "bad key ` + testkit.ModelKey + `"}`, "check SystemOneConfig.APIKey", "unexpected_error"},
		{403, "", "rejected the API key", "unexpected_error"},
		{402, "", "out of credit", "unexpected_error"},
		{403, "<!DOCTYPE html>\n<title>Attention Required</title>", "firewall", "unexpected_error"},
		{400, `{"detail": {"error_type": "max_tokens_exceeded"}}`, "too large", "unexpected_error"},
		{413, `{"error": "over 64 KiB"}`, "too large", "unexpected_error"},
		{400, `{"detail": {"error_type": "api_usage_error", "message": "Unknown\nmodel"}}`, "api_usage_error: Unknown model", "unexpected_error"},
		{422, `{"detail": [{"loc": ["body", "state"], "msg": "Bad", "input": "PAGE"}]}`, "body state: Bad", "unexpected_error"},
		{501, "", "no such route or model", "unexpected_error"},
		{503, strings.Repeat("é", 5000), "try again later", "unexpected_error"},
		{504, "", "HTTP 504", "timeout"},
		{307, "", "redirected", "unexpected_error"},
		{200, `{"error": {"code": 429, "message": "upstream"}}`, "rate limit", "rate_limited"},
		{200, "<html>", "not this API's JSON", "unexpected_error"},
		{200, `{"answers": {"action": {"type": "refusal"}}}`, "declined", "unexpected_error"},
		{200, strings.Repeat(" ", 9<<20), "over 8 MiB", "unexpected_error"},
	} {
		t.Run(fmt.Sprint(c.status, " ", c.words), func(t *testing.T) {
			s, srv := jev(t, testkit.ModelReply{Status: c.status, Body: c.body})
			_, err := s.Choose(t.Context(), runQuestion())
			wantError(t, err, c.words)
			text := err.Error()
			if strings.Contains(text, testkit.ModelKey) || strings.Contains(text, "PAGE") || strings.ContainsAny(text, "\n<") || len(text) > 400 || !utf8.ValidString(text) {
				t.Errorf("the detail is not one safe line: %q", text)
			}
			if got := policy.Category(err); got != c.category || srv.Hits() != 1 {
				t.Errorf("category %s after %d requests, want %s after 1", got, srv.Hits(), c.category)
			}
		})
	}
}

func TestSystemOneStopsWaiting(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	srv := testkit.SystemOneServer(func(testkit.ModelRequest) testkit.ModelReply { cancel(); return testkit.ModelReply{Hang: true} })
	defer srv.Close()
	config := policy.SystemOneConfig{BaseURL: srv.URL, APIKey: testkit.ModelKey}
	if _, err := newSystemOne(t, config).Choose(ctx, runQuestion()); policy.Category(err) != "cancelled" {
		t.Errorf("cancelling gave %v", err)
	}
	config.Timeout = 20 * time.Millisecond
	if _, err := newSystemOne(t, config).Choose(t.Context(), runQuestion()); policy.Category(err) != "timeout" {
		t.Errorf("a server that hangs gave %v", err)
	}
	ctx, stop := context.WithTimeoutCause(t.Context(), 0, errors.New("the caller's limit"))
	defer stop()
	_, err := newSystemOne(t, config).Choose(ctx, runQuestion())
	wantError(t, err, "; the caller's limit")
}

func TestSystemOneKeepsAPickWithDoubtfulNumbers(t *testing.T) {
	for _, numbers := range []string{`"probabilities": null`, `"probabilities": {"DONE": 1.7}, "confidence": -1`, `"probabilities": {"DONE": "high"}, "confidence": "high"`, `"probabilities": [1]`} {
		url := canned(t, `{"answers": {"action": {"choice": "DONE", `+numbers+`}, "done": {"noul": "yes"}}, "usage": {"input_tokens": "many"}, "provider": 1}`)
		q := runQuestion()
		q.AskDone = true
		a, err := newSystemOne(t, policy.SystemOneConfig{BaseURL: url}).Choose(t.Context(), q)
		if err != nil || a.Choice != "DONE" || a.Certainty() != nil || a.Done != nil || a.CostUSD != nil {
			t.Errorf("%s gave %+v (%v)", numbers, a, err)
		}
	}
}

func TestSystemOneStaysWithinTheLimits(t *testing.T) {
	s, srv := jev(t, testkit.ModelReply{Choice: "CLICK:e0"})
	q := policy.Question{State: strings.Repeat("頁", 4000)}
	for i := range 255 {
		q.Options = append(q.Options, policy.Option{ID: fmt.Sprint("CLICK:e", i), Label: strings.Repeat("名", 200)})
		q.Values = append(q.Values, policy.Option{ID: fmt.Sprint("v", i), Label: `"text"`})
	}
	if _, err := s.Choose(t.Context(), q); err != nil {
		t.Fatal(err)
	}
	if r := srv.Requests()[0]; len(r.Options) != 255 || r.State != q.State || !strings.HasSuffix(r.Options[0].Label, "名…") {
		t.Errorf("%d options arrived, the first %q", len(r.Options), r.Options[0])
	}
	narrow := newSystemOne(t, policy.SystemOneConfig{BaseURL: srv.URL, APIKey: testkit.ModelKey, MaxOptions: 26})
	_, err := narrow.Choose(t.Context(), q)
	wantError(t, err, "at most 26")
	if srv.Hits() != 1 {
		t.Error("a question over the limit was sent")
	}
}

func TestSystemOneConfig(t *testing.T) {
	_, srv := jev(t, testkit.ModelReply{Choice: "DONE"})
	for _, path := range []string{"", "/", "/v1", "/v1/", "/v1/systemone"} {
		s := newSystemOne(t, policy.SystemOneConfig{BaseURL: srv.URL + path, APIKey: testkit.ModelKey + "\n", InputPrice: new(0.0)})
		a, err := s.Choose(t.Context(), runQuestion())
		if err != nil {
			t.Errorf("a base that ends in %q: %v", path, err)
		}
		wantNumber(t, "cost", a.CostUSD, 0)
	}
	for words, config := range map[string]policy.SystemOneConfig{
		"set SystemOneConfig.APIKey": {}, "http or https": {BaseURL: "localhost:11434"}, "line break": {APIKey: "a\nb"},
	} {
		_, err := policy.NewSystemOne(config)
		wantError(t, err, words)
	}
}
