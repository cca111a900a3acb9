package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
)

func TestWhatComesBetweenBatchesIsLaidToTheLastAction(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, byDefault())
	c := m.stdio(host{})
	// The page throws at a word from the test.
	word := make(chan struct{})
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		select {
		case <-word:
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(other.Close)
	late := `fetch("` + other.URL + `").then(() => { throw new Error("late boom") }), 1`
	c.call("jev_actions", do(obj{"type": "navigate", "url": s.url + "/teas.html"}, evaluate(late), addTea("Matcha"))).ok()
	o := c.watch()
	o.Sees(verdictCard, "Done", "Latest errors", "POST /stock 500")
	close(word)
	o.Sees("#console", "late boom")
	r := c.call("jev_actions", do(click("Gift wrap"))).is("blocked")
	for range 2 {
		o.Sees(verdictCard, "Stopped early", "Likely cause", "late boom", "Matcha")
		visitAt(o, m.reportOf(r.TracePath))
	}
}

func TestABatchBesideAStoppedRun(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, byDefault())
	c := m.stdio(host{})
	r := c.call("jev_run", obj{"url": s.url + "/teas.html", "plan": []obj{addTea("Matcha")}, "verify": []string{"text-contains:Cart: 1"}}).is("needs_decision")
	c.call("jev_actions", do(click("Use coupon"))).ok()
	o := loopback.Look(t, m.reportOf(r.TracePath))
	o.Sees(verdictCard, "A check fails", "has acted on the page since", "Likely cause", "POST /stock 500")
	if card := o.Text(verdictCard); strings.Contains(card, "coupon") || strings.Contains(card, "decision") {
		t.Errorf("the card blames what came later, asks an outdated question or counts a decision: %s", card)
	}

	visitAt(o, c.call("jev_stream", obj{"action": "start"}).ok().URL)
	for _, undoing := range []obj{fill("Deliver to", "Elsewhere"), click("Place order")} {
		r = c.call("jev_run", obj{"goal": "Place the order", "url": s.url + "/teas.html"}).is("needs_decision")
		c.call("jev_run", obj{"resume": r.Resume, "choice": r.option("Place order")}).is("needs_review")
		c.call("jev_actions", do(evaluate(`document.forms[0].onsubmit = () => false, 1`))).ok()
		o.Sees(verdictCard, "Waiting for you", "To be approved", "has acted on the page since")
		c.call("jev_actions", do(undoing)).ok()
		o.Sees(verdictCard, "Waiting for the agent", "no longer waits for approval")
		o.Lacks("To be approved")
	}
}
