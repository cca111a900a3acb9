package session_test

import (
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func TestHumanCheckGate(t *testing.T) {
	t.Parallel()
	const box = `<label><input type=checkbox onclick="log('ticked')"> I'm not a robot</label>`
	pages := map[string]string{
		"/box":          `<h1>Sign up</h1><input aria-label=Name>` + box,
		"/widget":       box,
		"/framed":       `<h1>Sign up</h1><input aria-label=Name><iframe src="CROSS/widget"></iframe>`,
		"/interstitial": `<title>Just a moment</title><p>Verify you are human by completing the action below.</p><iframe src="CROSS/bare"></iframe>`,
		"/bare":         `<div id=h></div><script>h.attachShadow({mode: "closed"}).innerHTML = "<input type=checkbox>"</script>`,
		"/letters":      `<form><p>Type the characters you see in the picture</p><canvas></canvas><input name=a><button>Continue</button></form>`,
		"/below":        `<h1>Contact</h1><div style="height: 3000px"></div><iframe src="CROSS/widget"></iframe>`,

		"/article": `<h1>How CAPTCHAs work</h1><p>Many sites show a box that says "I'm not a robot".</p><a href="/">Next</a> <button>Continue</button>`,
		"/email":   `<h1>Almost there</h1><button>Verify email</button>`,
		"/hidden":  `<h1>Sign up</h1><div hidden>` + box + `</div><button>Continue</button>`,
	}
	home := serve(t, pages)
	d := fresh(t, session.Options{})
	d.site = home
	for path, gated := range map[string]bool{
		"/box": true, "/framed": true, "/interstitial": true, "/letters": true, "/below": true,
		"/article": false, "/email": false, "/hidden": false,
	} {
		chooser := &picker{}
		_, result := d.pursue(chooser, run.Task{Goal: "Go on", URL: home.URL + path}, run.Options{})
		if stopped := result.Status == run.NeedsReview; stopped != gated || gated && (len(chooser.asked) > 0 || result.Approvable) {
			t.Errorf("%s: %s after %d questions: %s", path, result.Status, len(chooser.asked), result.Message)
		}
	}

	d.open(home.URL + "/framed")
	const tick = `{"type":"click","target":"I'm not a robot"}`
	_, result := d.pursue(nil, taskOf(t, tick), run.Options{NoReview: true})
	wantStatus(t, result, run.NeedsReview)
	same(t, "a batch", d.try(tick).Status, run.NeedsReview)
	d.wantLog()
}

func TestReviewGuardOnPages(t *testing.T) {
	t.Parallel()
	const form = `<form method=post onsubmit="log('done'); return false">`
	d := fresh(t, session.Options{})
	for name, c := range map[string]struct {
		html  string
		picks []string
		stops bool
	}{
		"order":     {`<button onclick="log('done')">Place order</button>`, []string{"Place order"}, true},
		"icon":      {`<button aria-label="Delete" onclick="log('done')">✕</button>`, []string{"Delete"}, true},
		"in frame":  {`<iframe srcdoc="<button onclick=parent.log('done')>Jetzt kaufen</button>"></iframe>`, []string{"kaufen"}, true},
		"card form": {form + `<input aria-label=Number autocomplete=cc-number><button>Continue</button></form>`, []string{"Continue"}, true},
		"enter":     {form + `<input aria-label=To value=ann><button>Send</button></form>`, []string{"press Enter"}, true},
		"confirm":   {`<button onclick="if (confirm('Delete 3 files?')) log('done')">Tidy</button>`, []string{"Tidy", "accept"}, true},
		"modal": {`<button onclick="m.showModal()">Tidy</button><dialog id=m><p>Delete 3 files?</p><button onclick="log('done')">Yes</button></dialog>`,
			[]string{"Tidy", "Yes"}, true},
		"search":  {form + `<input type=search aria-label=Words value=tea><button>Search</button></form>`, []string{"press Enter"}, false},
		"sign in": {form + `<input aria-label=User><input type=password aria-label=Password><button>Sign in</button></form>`, []string{"Sign in"}, false},
		"cart":    {form + `<input type=number aria-label=Quantity><button>Add to cart</button></form>`, []string{"Add to cart"}, false},
		"filter":  {`<form onsubmit="log('done'); return false"><select aria-label=Role name=role><option>Admin</select><button>Apply filters</button></form>`, []string{"Apply"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := &driver{Session: d.Session, t: t, site: serve(t, map[string]string{"/": "<h1>Shop</h1>" + c.html})}
			chooser := &picker{picks: c.picks}
			r, result := d.pursue(chooser, run.Task{Goal: "Go on", URL: d.site.URL}, run.Options{})
			if c.stops {
				wantStatus(t, result, run.NeedsReview)
				d.wantLog()
				noError(t, r.Resume(run.Reply{Approve: true}))
				result = r.Drive(t.Context(), chooser, nil)
			}
			wantStatus(t, result, run.DoneUnverified)
			d.wantLog("done")
		})
	}
}

func TestApprovalIsForOneUnchangedAction(t *testing.T) {
	t.Parallel()
	d := visit(t, `<h1>Transfer</h1><form onsubmit="log('paid', n.value); return false"><input id=n aria-label=Amount value=5><button>Pay</button></form>`)
	chooser := &picker{picks: []string{`"Pay"`, `"Pay"`, `"Pay"`}}
	r, result := d.pursue(chooser, taskOf(t, ""), run.Options{})
	approve := func() {
		t.Helper()
		wantStatus(t, result, run.NeedsReview)
		noError(t, r.Resume(run.Reply{Approve: true}))
		result = r.Drive(t.Context(), chooser, nil)
	}
	d.do(`{"type":"type","target":"Amount","text":"500"}`)
	approve()
	d.wantLog()
	approve()
	d.wantLog("paid 500")
	wantStatus(t, result, run.NeedsReview) // The same pick again needs its own approval.
}
