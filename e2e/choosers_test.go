package e2e

import (
	"fmt"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// searchingModel is a model's server that fills in the shop's search and sends it.
func searchingModel(r testkit.ModelRequest) testkit.ModelReply {
	if len(r.Options) == 0 {
		return testkit.ModelReply{Text: "cotton socks"}
	}
	return testkit.ModelReply{Choice: firstOffered(r.Options, "PRESS_ENTER", "TYPE_TEXT")}
}

func openai(t *testing.T) (obj, *testkit.ModelServer) {
	model := testkit.ChatServer(searchingModel)
	t.Cleanup(model.Close)
	return obj{"baseUrl": model.URL, "apiKey": testkit.ModelKey, "model": "small"}, model
}

func TestOpenAIPolicyChoosesAndWrites(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	server, model := openai(t)
	// The host's model, which would write "wool socks", is not asked.
	r := newMachine(t, obj{"policy": "openai", "openai": server}).stdio(host{model: searching}).call("jev_run", s.search()).is("verified")
	s.saw(t, "cotton socks")
	if r.Policy != "openai" || r.Decisions != len(model.Requests()) {
		t.Errorf("policy %s with %d decisions and %d requests", r.Policy, r.Decisions, len(model.Requests()))
	}
}

func TestWhoWritesUnderSystemOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	settings, _ := typesafe(t, func(r testkit.ModelRequest) testkit.ModelReply {
		reply := searchingModel(r)
		reply.Value = r.FindValue("silk")
		return reply
	})
	server, writer := openai(t)
	settings["openai"] = server
	m := newMachine(t, settings)
	c := m.stdio(host{model: searching})

	// A key alone sends nothing to its server.
	c.call("jev_run", s.search()).is("verified")
	settings["textModel"] = "openai"
	m.configure(settings)
	c.call("jev_run", s.search()).is("verified")
	withValue := s.search()
	withValue["values"] = obj{"query": "silk socks"}
	c.call("jev_run", withValue).is("verified")

	s.saw(t, "wool socks", "cotton socks", "silk socks")
	if n := len(writer.Requests()); n != 1 {
		t.Errorf("the text model got %d requests, want 1", n)
	}
}

func TestUnsurePickGoesToTheCaller(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	settings, _ := typesafe(t, func(r testkit.ModelRequest) testkit.ModelReply {
		return testkit.ModelReply{Choice: r.Find(`"Next"`), Probability: []float64{0.4, 0.9}[min(r.N, 1)]}
	})
	c, args := newMachine(t, settings).stdio(host{}), s.walk(2)
	args["minProbability"] = 0.5
	r := c.call("jev_run", args).is("uncertain")
	s.saw(t, steps(0)...)
	c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(`"Next"`)}).is("verified")
	s.saw(t, steps(2)...)
}

func TestHostsModelThatHangsPausesTheRun(t *testing.T) {
	s, m := newSite(t), newMachine(t, nil)
	c := m.stdio(host{model: func(_, _ string) (string, error) {
		<-t.Context().Done()
		return "", t.Context().Err()
	}})
	c.call("jev_run", s.open("/step/0")).is("done_unverified")
	m.configure(obj{"callBudgetMs": 2000})
	r := c.call("jev_run", obj{"goal": "Go on", "verify": []string{"text-contains:is step 1."}}).is("paused")
	m.configure(nil)
	c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(`"Next"`)}).is("verified")
}

func TestHostsModelThatSpendsItsTokensThinking(t *testing.T) {
	t.Parallel()
	cutOff := func(text string) obj {
		return obj{"result": obj{"role": "assistant", "model": "scripted", "stopReason": "maxTokens", "content": obj{"type": "text", "text": text}}}
	}
	m := newMachine(t, nil)
	address := m.listen("http")
	for _, tc := range []struct {
		client string
		cutOff obj
	}{
		{"v2-2026", cutOff("I could say BLOCKED, but")},
		{"v1", cutOff("")},
		{"v1", cutOff("1")},
		{"v1", obj{"error": obj{"code": -32603, "message": "MCP sampling result did not contain text content"}}},
	} {
		s := newSite(t)
		c := m.relay(tc.client, "http", address, host{model: picking(`"Next"`), thinking: 5000, cutOff: tc.cutOff})
		m.configure(nil)
		c.call("jev_run", s.walk(2)).is("verified")
		s.saw(t, steps(2)...)
		m.configure(obj{"samplingMaxTokens": 4500})
		c.call("jev_run", s.walk(2)).is("needs_decision").says("4500 tokens", "samplingMaxTokens")
	}
}

func TestReasoningModelOnTheServer(t *testing.T) {
	t.Parallel()
	model := testkit.ChatServer(func(testkit.ModelRequest) testkit.ModelReply {
		return testkit.ModelReply{Choice: "2", Thinking: 20_000}
	})
	t.Cleanup(model.Close)
	server := obj{"baseUrl": model.URL, "model": testkit.OpenAIReasoner}
	m := newMachine(t, obj{"policy": "openai", "openai": server})
	c, question := m.stdio(host{}), obj{"goal": "See the pricing", "state": "Home", "options": []obj{{"id": 1}, {"id": 2}}}
	c.call("jev_decide", question).says("raise openai.maxTokens")
	server["maxTokens"] = 30_000
	m.configure(obj{"policy": "openai", "openai": server})
	r := c.call("jev_decide", question).ok()
	if got := fmt.Sprint(r.Outcome, " ", r.Pick); got != "act 2" {
		t.Errorf("decision = %s, want act 2", got)
	}
}

func TestDecide(t *testing.T) {
	t.Parallel()
	c := newMachine(t, obj{"policy": "keyword"}).stdio(host{})
	options := []obj{{"id": 1, "label": "Contact"}, {"id": 2, "label": "Pricing"}}
	r := c.call("jev_decide", obj{"goal": "See the pricing", "state": "Home", "options": options}).ok().says("Pricing")
	if got := fmt.Sprint(r.Outcome, " ", r.Pick); got != "act 2" {
		t.Errorf("decision = %s, want act 2", got)
	}
	c.call("jev_decide", obj{"options": options}).refused("goal")
	if c.call("jev_state", nil).Active {
		t.Error("a decision started a browser")
	}
}
