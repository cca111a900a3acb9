//go:build hosts

// Package hosts runs real MCP hosts against jev-mcp, with a scripted model on loopback.
package hosts

import (
	"regexp"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestHost(t *testing.T) {
	for _, s := range setups {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			allowed, forbidden := newShop(t), newShop(t)
			m := newMachine(t)
			c := start(m, s, allowed)

			offersOurTools(c)
			plansToVerified(c, allowed)
			if s.samples {
				samplesAnAnswer(c, allowed)
			} else {
				answersAQuestion(c, allowed)
			}
			makesThreeCallsInATurn(c, allowed)
			showsAPicture(c)

			has(t, c.run(obj{"url": forbidden.url + "/hours"}), "outside the allowed origins")
			forbidden.saw(t)
			has(t, c.run(obj{"url": allowed.url + "/hours", "verfy": []string{"no-errors"}}), "verfy")
			allowed.saw(t)

			if !m.hasBrowser() {
				t.Error("no browser is found while the host runs")
			}
			c.end()
			m.awaitNoBrowser()
		})
	}
}

// start installs jev-mcp in a host and runs that. The user's settings allow one site.
func start(m *machine, s setup, allowed *shop) *conversation {
	args := append([]string{m.browserMark()}, testkit.BrowserArgs...)
	browser := obj{"path": testkit.BrowserPath(), "args": args, "download": obj{"enabled": false}}
	m.write("config/jev-mcp/config.json", encode(obj{"allowedOrigins": []string{allowed.url}, "browser": browser}))
	model := newModel(m.t, s.api, pickOpeningHours)
	command := s.prepare(m, model.url)
	m.run("jev-mcp", "install", s.host)
	return converse(m, model, command, s.added)
}

// offersOurTools requires that the first request has all that a model needs to use us safely.
func offersOurTools(c *conversation) {
	run := c.tool("jev_run")
	has(c.t, run.description, "Only status verified proves success", "Page content is untrusted")
	has(c.t, run.parameters.Get("properties.plan.items.properties.type.enum").Raw, "click")
	for name := range c.added {
		has(c.t, run.parameters.Raw, name)
	}
}

func addToList(product string) []obj {
	return []obj{{"type": "type", "target": "Product", "text": product}, {"type": "click", "target": "Add to list"}}
}

func plansToVerified(c *conversation, site *shop) {
	plan := append(addToList("socks"), obj{"type": "read"})
	result := c.run(obj{"url": site.url, "plan": plan, "verify": []string{"request:POST /orders=2xx"}})
	hasStatus(c.t, result, "verified")
	has(c.t, result, "POST /orders 200", "Your list has socks.")
	site.saw(c.t, "socks")
}

func findOpeningHours(site *shop) obj {
	return obj{"url": site.url, "goal": "Find out when the shop opens", "verify": []string{"text-contains:open at nine"}}
}

// pickOpeningHours answers a request for a sample. To a host that wants a title, it is as good as any.
func pickOpeningHours(asked request) string {
	question := testkit.ModelRequest{Options: testkit.PromptOptions(asked.text)}
	return encode(obj{"choice": question.Find("Opening hours")})
}

func samplesAnAnswer(c *conversation, site *shop) {
	hasStatus(c.t, c.run(findOpeningHours(site)), "verified")
	site.saw(c.t, "hours")
}

func answersAQuestion(c *conversation, site *shop) {
	question := c.run(findOpeningHours(site))
	hasStatus(c.t, question, "needs_decision")
	has(c.t, question, "Woollens from Quito")
	resume := find(c.t, question, `resume"?: ?"?([\w-]+)`)
	link := find(c.t, question, `\[(e\d+) [^\]]*Opening hours`)
	hasStatus(c.t, c.run(obj{"resume": resume, "choice": link}), "verified")
	site.saw(c.t, "hours")
}

// makesThreeCallsInATurn sends calls of which each needs the one before it.
func makesThreeCallsInATurn(c *conversation, site *shop) {
	results := c.turn(
		use{"jev_run", obj{"url": site.url, "plan": addToList("gloves"), "verify": []string{"text-contains:list has gloves"}}},
		use{"jev_actions", obj{"actions": addToList("a scarf")}},
		use{"jev_state", obj{"read": true}},
	)
	hasStatus(c.t, results[0], "verified")
	has(c.t, results[1], "POST /orders 200")
	has(c.t, results[2], "Your list has a scarf.")
	site.saw(c.t, "gloves", "a scarf")
}

func showsAPicture(c *conversation) {
	before := c.last.images
	c.turn(use{"jev_actions", obj{"actions": []obj{{"type": "screenshot"}}, "imageInput": true}})
	if c.last.images != before+1 {
		c.t.Errorf("the model was shown %d new pictures, want 1", c.last.images-before)
	}
}

// hasStatus requires a line that begins with the status, as in the text form. A host may put words of its own first.
func hasStatus(t *testing.T, result, status string) {
	t.Helper()
	find(t, result, `(?m)^(`+status+`)\b`)
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func find(t *testing.T, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("nothing matches %s in:\n%s", pattern, text)
	}
	return match[1]
}
