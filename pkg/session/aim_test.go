package session_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// strays logs every click in a document that is not on one of its buttons.
const strays = `<script>addEventListener("click", (e) => e.target.localName == "button" || log("stray", location.pathname))</script>`

func TestAClickWaitsForAFrameThatIsSlowToDraw(t *testing.T) {
	d := visit(t, strays+`<iframe src="CROSS/outer" style="height:600px;width:900px"></iframe>`,
		"/inner", `<button onclick="log(location.search.slice(1))"><script>document.write(location.search.slice(1))</script></button>`+strays,
		"/outer", strays+`<iframe src="SAME/inner?first"></iframe><div style="height:900px"></div><iframe src="SAME/inner?last"></iframe>
<div id=fog style="position:fixed;inset:0;z-index:-1"></div>
<script>let n = 0; onscroll = () => { n++; fog.style.boxShadow = Array.from({length: 25}, (_, i) => "inset 0 0 " + (40 + i + n) + "px 9px teal") }</script>`)
	for range 3 {
		d.click("last", "first")
		d.wantLog("last", "first")
	}
}

func TestAClickIsWithheldFromAnotherDocument(t *testing.T) {
	t.Parallel()
	const veil = `id=veil style="position:fixed;inset:0;width:100%;height:100%;visibility:hidden"`
	const buy = `<button onpointermove="top.veil.style.visibility = 'visible'" onclick="log('buy')">Buy</button>`
	for name, html := range map[string]string{
		"a frame comes over the page": buy + `<iframe src=/ad ` + veil + `></iframe>`,
		"the page comes over a frame": `<iframe src=/shop></iframe><div ` + veil + `></div>`,
	} {
		t.Run(name, func(t *testing.T) {
			d := visit(t, strays+html, "/shop", buy, "/ad", strays)
			has(t, d.refuse(action.ErrRefused, clickOn(d.control(`"Buy"`).ID)), "covered by", "#veil")
			d.wantLog()
			d.do(`{"type":"click","x":30,"y":20}`)
			has(t, d.site.take(), "stray")
		})
	}
	// That frame has no guard, so the click may have done something there.
	t.Run("a frame is made under the pointer", func(t *testing.T) {
		d := visit(t, `<button onpointermove='document.body.insertAdjacentHTML("beforeend", "<iframe style=position:fixed;inset:0></iframe>")'
onclick="log('buy')">Buy</button>`)
		_, err := d.Act(t.Context(), clickOn(d.control(`"Buy"`).ID))
		has(t, err, "did not reach its target")
		if errors.Is(err, action.ErrStale) || errors.Is(err, action.ErrRefused) {
			t.Errorf("%v says that nothing was done", err)
		}
		d.wantLog()
	})
}

func TestAClickThatArrivesIsNotCalledAMiss(t *testing.T) {
	t.Parallel()
	for _, sandbox := range []string{"", "allow-same-origin"} {
		t.Run("in a frame with sandbox="+sandbox, func(t *testing.T) {
			d := visit(t, fmt.Sprintf(`<iframe sandbox="%s" src=/mail></iframe>`, sandbox), "/mail", `<label><input type=checkbox> Agree</label>`)
			d.click("Agree")
			d.wantControls(`checkbox "Agree" (checked)`)
		})
	}
	t.Run("on a control that a frame fills", func(t *testing.T) {
		d := visit(t, `<div role=button aria-label=Play style="width:300px"><iframe src=/player></iframe></div>`, "/player", strays)
		d.click("Play")
		d.wantLog("stray /player")
	})
}

func TestAClickAfterASelectWasOpened(t *testing.T) {
	t.Parallel()
	d := visit(t, `<select aria-label=Size><option>S<option>L</select><button style="margin-left:200px" onclick="log('go')">Go</button>
<iframe src="CROSS/ad"></iframe>`, "/ad", "Sale")
	d.click("Size", "Go")
	d.wantLog("go")
}
