package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// in returns args for a session.
func in(session string, args obj) obj {
	all := obj{"session": session}
	maps.Copy(all, args)
	return all
}

func do(actions ...obj) obj { return obj{"actions": actions} }

func TestTwoUsersSignInAndActAtOnce(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	users := []string{"ada", "bo"}
	var runs []pending
	for _, user := range users {
		// The site answers Meet only once both users are waiting on it.
		plan := []obj{fill("Email", user+"@shop.test"), fill("Password", password), click("Sign in"), click("Meet")}
		runs = append(runs, c.start("jev_run", in(user, obj{"url": s.url + "/login.html#/me", "plan": plan, "verify": "text-contains:" + user + "@shop.test met"})))
	}
	for _, run := range runs {
		run.result().is("verified")
	}
	slices.Sort(s.events)
	s.saw(t, "ada@shop.test met bo@shop.test", "bo@shop.test met ada@shop.test", "signed in ada@shop.test", "signed in bo@shop.test")

	c.call("jev_run", obj{"url": s.url + "/me"}).says("You are nobody")
	for i, user := range users {
		logs := c.call("jev_logs", in(user, nil)).says("hello " + user)
		if strings.Contains(logs.text, "hello "+users[1-i]) {
			t.Errorf("%s has the other's logs", user)
		}
	}
	if got := c.call("jev_stop", in("ada", nil)).ok().Sessions; !slices.Equal(got, []string{"bo", "default"}) {
		t.Errorf("still open: %q", got)
	}
	c.call("jev_run", in("bo", obj{"url": s.url + "/me"})).says("You are bo@shop.test")
	c.call("jev_run", in("ada", obj{"url": s.url + "/me"})).says("You are nobody")
}

func TestEachSessionHasItsOwnStoppedRun(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	a := c.call("jev_run", in("a", s.walk(1))).is("needs_decision")
	b := c.call("jev_run", in("b", s.walk(1))).is("needs_decision")
	c.call("jev_run", in("b", obj{"resume": a.Resume})).refused("belongs to the session a")
	c.call("jev_stop", obj{"sesion": "b"}).refused("sesion: is unknown")
	c.call("jev_stop", in("b", obj{"random_string": "x"})).ok()
	c.call("jev_run", obj{"resume": b.Resume}).refused("jev_stop was called")
	c.call("jev_run", obj{"resume": a.Resume, "choice": a.option(`"Next"`)}).is("verified")
	c.call("jev_state", obj{"read": true}).refused("no browser is open in the session default", "one of: a")
}

func TestNinthSessionAndBadNames(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	var runs []pending
	for i := range 9 {
		runs = append(runs, c.start("jev_run", in(fmt.Sprint("s", i), obj{"url": s.url + "/shop.html"})))
	}
	var open, refused []string
	for i, run := range runs {
		if run.result().isError {
			refused = append(refused, fmt.Sprint("s", i))
		} else {
			open = append(open, fmt.Sprint("s", i))
		}
	}
	if len(refused) != 1 || !slices.Equal(c.call("jev_state", nil).Sessions, open) {
		t.Fatalf("opened %q and refused %q", open, refused)
	}
	ninth, list := in(refused[0], s.open("/step/1")), strings.Join(open, ", ")
	c.call("jev_run", ninth).refused("the most is 8", list)
	for _, name := range []string{"../x", "two words", "-x", strings.Repeat("x", 65)} {
		for _, tool := range []string{"jev_state", "jev_logs", "jev_stop"} {
			c.call(tool, in(name, nil)).refused("is not a name", list)
		}
	}
	s.saw(t)
	c.call("jev_stop", in(open[0], nil)).ok()
	c.call("jev_run", ninth).is("done_unverified")
	s.saw(t, "step 1")
}

func TestCallsOfOneTurnRunInOrder(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	c.call("jev_run", obj{"url": s.url + "/step/0"})
	var looks [][]pending
	for range 6 {
		c.start("jev_actions", do(click("Next")))
		c.start("no_such_tool", nil)
		looks = append(looks, []pending{c.start("jev_state", obj{"find": "step"}), c.start("jev_state", obj{"read": true}), c.start("jev_state", nil)})
	}
	for i, three := range looks {
		for _, look := range three {
			if got, want := look.result().ok().CurrentURL, fmt.Sprint(s.url, "/step/", i+1); got != want {
				t.Errorf("a look after click %d saw %s", i+1, got)
			}
		}
	}
	s.saw(t, steps(6)...)
}

func TestRoundsKeepTheirPlace(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := newMachine(t, nil).official("v2-2026", "stdio", host{model: picking(`"Next"`)})
	run, after := c.start("jev_run", s.walk(3)), c.start("jev_actions", do(click("Next")))
	if r := run.result().is("verified"); r.Decisions != 3 {
		t.Errorf("%d decisions, want 3", r.Decisions)
	}
	after.result().ok().says("step 4")
	s.saw(t, steps(4)...)
}

func TestAHungSessionHoldsUpOnlyItself(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, nil)
	c := m.stdio(host{model: picking(`"Next"`)})
	hung := c.start("jev_run", in("hung", obj{"url": s.url + "/stall"}))
	await(t, s.stalled, "the request")
	queued := c.start("jev_run", in("hung", s.open("/record?what=queued")))
	c.call("jev_run", s.walk(2)).is("verified")

	m.configure(obj{"callBudgetMs": 500})
	c.call("jev_actions", in("hung", do(click("Next")))).refused("hung was busy with jev_run")
	m.configure(nil)
	c.call("jev_stop", in("hung", nil)).ok()
	hung.result().is("interrupted").says("jev_stop")
	queued.result().refused("jev_stop")
	c.call("jev_actions", do(click("Next"))).ok()
	s.saw(t, steps(3)...)
}

func TestAnotherClientsDriveIsTold(t *testing.T) {
	t.Parallel()
	const told = "Another client has driven"
	for _, transport := range []string{"sse", "http"} {
		s, m := newSite(t), newMachine(t, nil)
		address := m.listen(transport)
		one, other := m.relay("v1", transport, address, host{}), m.relay("v1", transport, address, host{})
		untold := func(r result) {
			t.Helper()
			if strings.Contains(r.text, told) {
				t.Errorf("%s: told of a drive that is no news", transport)
			}
		}
		untold(one.call("jev_run", s.open("/step/0")))
		untold(other.call("jev_run", in("apart", s.open("/step/0"))))
		other.call("jev_state", obj{"read": true})
		untold(one.call("jev_actions", do(click("Next"))))
		other.call("jev_actions", do(click("Next"))).says(told)
		one.call("jev_state", nil).says(told)
		untold(one.call("jev_actions", do(click("Next"))))
		untold(other.call("jev_stop", in("apart", nil)))
		untold(one.call("jev_run", in("apart", s.open("/step/0"))))
	}
}

func TestURLAloneShowsThePageAndActionsStartABrowser(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{model: picking(`"Next"`)})
	r := c.call("jev_run", obj{"url": s.url + "/step/0"}).is("done_unverified").says("The page is open.", "This is step 0.")
	if r.Decisions != 0 || r.Resume != "" {
		t.Errorf("%d decisions and the token %q, want none", r.Decisions, r.Resume)
	}
	c.call("jev_run", obj{"url": s.url + "/step/1", "verify": "text-contains:step 1"}).is("verified")
	c.call("jev_run", obj{"url": s.url + "/step/2", "verify": "text-contains:step 3"}).is("check_failed")
	c.call("jev_actions", in("new", do(obj{"type": "type", "text": "hi"}))).refused("no browser is open in the session new")
	c.call("jev_actions", in("new", do(obj{"type": "viewport", "width": 400, "height": 700}, obj{"type": "navigate", "url": s.url + "/step/3"}, click("Next")))).ok()
	s.saw(t, steps(4)...)
}
