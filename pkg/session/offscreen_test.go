package session_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// listing is a page of highlighted code, with some content below it and out of view.
func listing(below string) string {
	return `<h1 style="margin-bottom:2000px">Listing</h1><pre>` + strings.Repeat("<span class=k>if</span> <span>x</span>\n", 600) + `</pre>` + below
}

// content is a reading in words.
func content(o *observe.Observation) (lines []string) {
	for _, p := range o.Passages {
		lines = append(lines, fmt.Sprintf("%q, heading %d, group %d, shown %q", p.Text, p.Heading, p.Group, p.Shown))
	}
	for _, c := range o.Controls {
		lines = append(lines, fmt.Sprintf("%s, can %d, passage %d, in view %v", c.Describe(), c.Can, c.Passage, c.InView))
	}
	return append(lines, fmt.Sprint(o.Groups))
}

func TestOffScreenSpansHideNothingAndRevealNothing(t *testing.T) {
	t.Parallel()
	o := visit(t, listing(`<style>
		.gone, div.other { display: none }  p > SPAN.unseen { visibility: hidden }  [data-x="a, b"] { display: none }
		@media screen { @layer deep { .layered { display: none } } }
		.hand { cursor: pointer }  .pinned { position: fixed; top: 0; right: 0 }  .aside { float: right }
		.upright { writing-mode: vertical-rl }  [type=button] { -webkit-appearance: button }  .row { display: flex }  .blocks span { display: block }  .reset { all: initial }
		.tip b { display: none }  .tip:hover b { display: inline }
		@keyframes fade { to { visibility: hidden } }  .faded { animation: fade 0s forwards }
	</style>
	<p>one <em><span class=gone>secret</span></em> <span class=unseen>secret</span> <span data-x="a, b">secret</span> <span class=layered>secret</span>
		<span class=adopted>secret</span> <span hidden>secret</span> <span popover>secret</span>
		<span style="display:none">secret</span> <span class=faded>secret</span> <span id=animated>secret</span> <!-- secret --> two</p>
	<p><code><span class=hand>By cursor</span></code> <span id=heard>By listener</span> <span role=button>By role</span> <span class=tip>Tip <b>secret</b></span></p>
	<p><span class=pinned>Pinned</span></p>
	<p>a<span class=aside>b</span>c<span class=upright>d</span>e<span type=button>f</span>g</p>
	<section style="content-visibility:auto"><p>unstyled <span class=faded>secret</span></p></section>
	<div><form><input name=parentElement aria-label=Parent><span hidden>secret</span></form></div>
	<p style="visibility:hidden">secret <span class=reset>reset</span></p>
	<div class=row><span>left</span><span>right</span></div> <div class=blocks><span>top</span><span>bottom</span></div>
	<div class=row><p style="display:contents"><span>port</span><span>starboard</span></p></div>
	<div role=list class=hand><span>First row</span> <span>Second row</span></div>
	<p><progress><span>secret</span></progress></p>
	<p><b><span id=opened>secret</span> <span id=sealed>secret</span></b></p>
	<div><template shadowrootmode=open><style>.inner, ::slotted(i) { display: none }</style>
		<p>within <span class=inner>secret</span><slot></slot></p></template><i>secret</i></div>
	<script>
		const sheet = new CSSStyleSheet(); sheet.replaceSync(".adopted { display: none }"); document.adoptedStyleSheets = [sheet];
		animated.animate({ visibility: ["hidden", "hidden"] }, { duration: 0, fill: "forwards" });
		heard.addEventListener("click", () => {});
		opened.attachShadow({ mode: "open" }).innerHTML = "open root";
		sealed.attachShadow({ mode: "closed" }).innerHTML = "closed root";
	</script>`)).look()
	lacks(t, content(o), "secret")
	has(t, content(o), `"one two"`, `"reset"`, `"left"`, `"top"`, `"port"`, `"open root closed root"`, `"within"`, `shown "Pinned"`)
	has(t, describe(o), `clickable "By cursor"`, `clickable "By listener"`, `button "By role"`, `"Tip"`, `textbox "Parent"`, `clickable "Second row"`)
}

func TestHiddenSpansDoNotMakeAPageLarge(t *testing.T) {
	t.Parallel()
	// Only a small page is read afresh after a change that raises no event.
	d := visit(t, `<style></style><p id=n>Saved</p><div hidden>`+strings.Repeat("<span>x</span>", 4000)+`</div>`)
	has(t, content(d.look()), "Saved")
	if _, err := d.InWorld(t.Context(), `document.styleSheets[0].insertRule("#n { visibility: hidden }")`); err != nil {
		t.Fatal(err)
	}
	lacks(t, content(d.look()), "Saved")
}

func TestSpansMakeAPageLarge(t *testing.T) {
	t.Parallel()
	d := visit(t, listing("<p><br>"+strings.Repeat("<span><b>x</b></span>", 1000)))
	if first, again := d.look(), d.look(); &again.Passages[0] != &first.Passages[0] {
		t.Error("an unchanged page of 3,200 elements was read again")
	}
}

func TestTextPastASCIIArrivesWhole(t *testing.T) {
	t.Parallel()
	const words = `naïve — \u00e9 "é" 😀 Привет 日本語`
	for _, filler := range []string{"plain ", "щука "} {
		has(t, content(visit(t, "<p>"+words+"<p>"+strings.Repeat(filler, 500)).look()), strconv.Quote(words))
	}
}
