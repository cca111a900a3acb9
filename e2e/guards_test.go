package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestPasswordsAppearNowhere(t *testing.T) {
	for name, text := range map[string]string{"secret": "{{PASSWORD}}", "written step": password} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			settings, model := typesafe(t, testkit.ModelScript("Continue as"))
			if text != password {
				settings["secrets"] = obj{"PASSWORD": obj{"env": "SITE_PASSWORD", "origins": []string{s.url}}}
			}
			m := newMachine(t, settings, "SITE_PASSWORD="+password)
			c := m.stdio(host{})
			// The site echoes the password in its address, title, text, a link and the console.
			c.call("jev_run", obj{
				"url":  s.url + "/login.html#/echo",
				"plan": []obj{fill("Email", "ana@example.test"), fill("Password", text), click("Sign in")},
			}).is("done_unverified").says("Your password is {{")
			c.call("jev_state", obj{"find": "password", "read": true}).ok()
			c.call("jev_actions", obj{"actions": []obj{click("Continue as nobody")}}).is("blocked")
			c.call("jev_run", obj{"goal": "Continue", "verify": []string{"text-contains:step 1"}}).is("verified")
			c.call("jev_logs", nil).says("Hello {{")
			s.saw(t, "signed in ana@example.test", "step 1")

			seen := map[string]string{"the viewer": get(c.call("jev_stream", obj{"action": "start"}).URL + "logs"), "the prompt": string(model.Requests()[0].Body)}
			c.call("jev_stop", nil).ok()
			seen["the results"], _ = c.transcript()
			_ = filepath.WalkDir(m.output, func(path string, _ fs.DirEntry, _ error) error {
				if strings.Contains(filepath.Ext(path), "json") {
					seen[path] = string(must(os.ReadFile(path)))
				}
				return nil
			})
			if len(seen) < 7 {
				t.Errorf("looked in %d places, want two traces and two plans among them", len(seen))
			}
			for place, content := range seen {
				for _, part := range []string{"c0rrect", "h0rse", "staple", testkit.ModelKey} {
					if strings.Contains(content, part) {
						t.Errorf("%q is in %s", part, place)
					}
				}
			}
		})
	}
}

func TestReviewAndApprove(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, nil)
	c := m.stdio(host{})
	pickOrder := func() result {
		r := c.call("jev_run", obj{"goal": "Place the order", "url": s.url + "/shop.html", "verify": []string{"text-contains:Recorded"}})
		return c.call("jev_run", obj{"resume": r.Resume, "choice": r.option(`"Place order"`)})
	}
	r := pickOrder().is("needs_review").says("Place order", "approve")
	s.saw(t)
	approval := obj{"resume": r.Resume, "approve": true}
	c.call("jev_run", approval).is("verified")
	c.call("jev_run", approval).refused("already used")
	s.saw(t, "order")

	m.configure(obj{"review": false})
	pickOrder().is("verified")
	s.saw(t, "order", "order")
}

func TestAllowedOriginsApplyFromTheNextCall(t *testing.T) {
	t.Parallel()
	allowed, other, m := newSite(t), newSite(t), newMachine(t, nil)
	c := m.stdio(host{})
	c.call("jev_run", other.open("/step/0")).is("done_unverified")
	if r := c.call("jev_run", obj{"goal": "Read it", "url": "file://" + m.config}); r.Status != "blocked" && !r.isError || strings.Contains(r.text, "outputDir") {
		t.Error("a local file was opened")
	}

	m.configure(obj{"allowedOrigins": []string{allowed.url}})
	c.call("jev_run", other.open("/step/1")).is("blocked").says("settings changed")
	c.call("jev_run", allowed.open("/step/2")).is("done_unverified")
	other.saw(t, "step 0")
}

func TestBadSettingsAreACallsError(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, obj{"policy": "oracle"})
	c := m.stdio(host{})
	c.call("jev_run", s.open("/step/0")).refused("policy")
	m.configure(obj{"policy": "typesafe"})
	c.call("jev_run", s.open("/step/0")).refused("TYPESAFE_API_KEY")
	m.configure(obj{"allowedOrigin": []string{}})
	c.call("jev_run", s.open("/step/0")).refused("allowedOrigin", "resembles the guard")
	m.configure(obj{"allowed_origins": []string{}})
	c.call("jev_run", s.open("/step/0")).is("blocked")
	m.configure(obj{"colour": "red"})
	c.call("jev_run", s.open("/step/0")).is("done_unverified").says("colour")
	s.saw(t, "step 0")
}

func TestHumanCheckStopsPicksPlansAndTargets(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	settings, model := typesafe(t, testkit.ModelScript("not a robot"))
	c := newMachine(t, settings).stdio(host{})
	r := c.call("jev_run", obj{"goal": "Get in", "url": s.url + "/human.html"}).is("needs_review")
	c.call("jev_run", obj{"resume": r.Resume, "approve": true}).refused("approve")
	c.call("jev_actions", obj{"actions": []obj{click("I am not a robot")}}).is("needs_review")
	c.call("jev_run", obj{"plan": []obj{click("I am not a robot")}}).is("needs_review")
	if s.saw(t); len(model.Requests()) != 0 {
		t.Error("the chooser was asked")
	}
}
