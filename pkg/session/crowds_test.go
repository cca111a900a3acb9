package session_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnActionsAnimationIsWaitedForAmongHundreds(t *testing.T) {
	t.Parallel()
	const styles = `<style>@keyframes pulse { to { opacity: .5 } } .live { animation: pulse 1s infinite } .once { animation: pulse .4s }
#out { transition: translate .4s } .aside { translate: 9px }</style>`
	const crowd = `"<p class=live>Live</p>".repeat(510)`
	d := visit(t, styles+`<p id=out>Idle</p><p id=host></p><button id=keyframes>keyframes</button><button id=transition>transition</button>
<button id=script>script</button><button id=shadow>shadow</button><button id=flood>flood</button><div id=list hidden></div><script>
const done = (name) => () => { out.textContent = "Finished " + name };
const root = host.attachShadow({mode: "open"});
root.innerHTML = `+"`"+styles+"<p>Inner</p>`"+`;
flood.onclick = () => { list.hidden = false; list.innerHTML = `+crowd+`;
  list.className = "once"; list.onanimationend = done("flood") };
keyframes.onclick = () => { out.className = "once"; out.onanimationend = done("keyframes") };
transition.onclick = () => { out.className = "aside"; out.ontransitionend = done("transition") };
script.onclick = () => { out.animate({opacity: [0, 1]}, 400).onfinish = done("script") };
shadow.onclick = () => { root.lastChild.className = "once"; root.lastChild.onanimationend = done("shadow") };
</script>`)
	for _, name := range []string{"flood", "keyframes", "transition", "script", "shadow"} {
		o, notes := d.after(name)
		has(t, o.Text(), "Finished "+name)
		same(t, "the notes of "+name, notes, nil)
	}
}

func TestAPageIsWaitedForAsUsualOnceItsHundredsOfAnimationsAreOver(t *testing.T) {
	t.Parallel()
	const page = `<style>@keyframes pulse { to { opacity: .5 } } .live p { animation: pulse 1s infinite } .late { animation: pulse .2s .4s }
p { transition: color .5s } .dark p { color: grey }</style>
<button onclick="list.className = 'dark'">Theme</button><button onclick="list.className = 'live'">Load</button>
<button onclick="list.className = ''">Loaded</button><button onclick="out.className = 'late'">Show</button>
<div id=out onanimationend="this.className = ''; this.textContent = 'Shown ' + ++shown">Idle</div><div id=list></div>
<script>shown = 0; list.innerHTML = "<p>Row</p>".repeat(510)</script>`
	d := visit(t, page)
	for i, clicks := range [][]string{{"Theme"}, {"Load", "Loaded"}} {
		for _, name := range clicks {
			d.after(name)
		}
		o, _ := d.after("Show")
		has(t, o.Text(), fmt.Sprint("Shown ", i+1))
	}
}

func TestACoverThatAReadingHadNoTimeForStillStopsAClick(t *testing.T) {
	t.Parallel()
	var pins strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&pins, `<button style="position:absolute;left:%dpx;top:%dpx;width:30px;height:20px" onclick="log(%d)">p%[3]d</button>`, i%40*31, i/40*21, i)
	}
	d := visit(t, pins.String()+`<div style="position:absolute;left:0;top:0;width:100%;height:21px;background:#fff">Top bar</div>
<div style="position:absolute;left:0;top:567px;width:100%;height:21px;background:#fff">Bottom bar</div>`)
	has(t, d.look().Notes, "some covered controls may not be marked")
	has(t, d.control(`"p0"`).CoveredBy, "Top bar")
	_, err := d.Act(t.Context(), clickOn(d.control(`"p1099"`).ID))
	has(t, err, "Bottom bar")
	d.click("p1079")
	d.wantLog("1079")
}
