package session_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

const (
	tokens = 1200
	// foreignSheet cannot be read, so every element has to be asked for its style.
	foreignSheet = `<link rel=stylesheet href="CROSS/empty.css">`
)

// listing is a page of highlighted code, with some content below it and out of view.
func listing(below string) string {
	return `<h1 style="margin-bottom:2000px">Listing</h1><pre>` + strings.Repeat("<span class=k>if</span> <span>x</span>\n", tokens/2) + `</pre>` + below
}

// readListing reads a page, and reports whether that spared the listing's spans.
func (d *driver) readListing(address string) (o *observe.Observation, spared bool) {
	d.t.Helper()
	d.open(address)
	count := func(expression string) int {
		value, err := d.InWorld(d.t.Context(), expression)
		n, notNumber := strconv.Atoi(value)
		if err != nil || notNumber != nil {
			d.t.Fatal(value, err)
		}
		return n
	}
	count(`{ const ask = getComputedStyle; globalThis.getComputedStyle = (...a) => (asked++, ask(...a)); globalThis.asked = 0 }`)
	o = d.look()
	return o, count("asked") < tokens
}

// readBothWays checks that a listing reads the same whether or not its spans are spared.
func (d *driver) readBothWays(below string) *observe.Observation {
	d.t.Helper()
	site := serve(d.t, map[string]string{"/quick": listing(below), "/full": foreignSheet + listing(below)})
	site.HandleFunc("/empty.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css")
		_, _ = io.WriteString(w, "/**/")
	})
	site.HandleFunc("/imported.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css")
		_, _ = io.WriteString(w, ".imported { display: none }")
	})
	quick, spared := d.readListing(site.URL + "/quick")
	full, sparedToo := d.readListing(site.URL + "/full")
	if !spared || sparedToo {
		d.t.Fatalf("spans were spared: %v, and with a foreign sheet: %v, in %s", spared, sparedToo, below)
	}
	same(d.t, below, content(quick), content(full))
	return quick
}

// content is a reading without what differs between two loads of a page.
func content(o *observe.Observation) (lines []string) {
	for _, p := range o.Passages {
		lines = append(lines, fmt.Sprintf("%q, heading %d, group %d, shown %q", p.Text, p.Heading, p.Group, p.Shown))
	}
	for _, c := range o.Controls {
		lines = append(lines, fmt.Sprintf("%s, can %d, passage %d, in view %v", c.Describe(), c.Can, c.Passage, c.InView))
	}
	return append(lines, fmt.Sprint(o.Groups))
}

func TestSparedSpansHideNothingAndRevealNothing(t *testing.T) {
	t.Parallel()
	o := start(t, session.Options{}).readBothWays(`<style>
		@import "/imported.css";
		.gone, div.other { display: none }  p > SPAN.unseen { visibility: hidden }  [data-x="a, b"] { display: none }
		@media screen { @layer deep { .layered { display: none } } }
		.hand { cursor: pointer }  .pinned { position: fixed; top: 0; right: 0 }  .aside { float: right }
		.upright { writing-mode: vertical-rl }  [type=button] { -webkit-appearance: button }  .row { display: flex }  .blocks span { display: block }  .reset { all: initial }
		.tip b { display: none }  .tip:hover b { display: inline }
		@keyframes fade { to { visibility: hidden } }  .faded { animation: fade 0s forwards }
	</style>
	<p>one <em><span class=gone>secret</span></em> <span class=unseen>secret</span> <span data-x="a, b">secret</span> <span class=layered>secret</span>
		<span class=imported>secret</span> <span class=adopted>secret</span> <span hidden>secret</span> <span popover>secret</span>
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
	</script>`)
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

func TestSparedSpansMakeAPageLarge(t *testing.T) {
	t.Parallel()
	d := start(t, session.Options{})
	first, spared := d.readListing(serve(t, map[string]string{"/": listing("<p><br>" + strings.Repeat("<span><b>x</b></span>", 1000))}).URL)
	if again := d.look(); !spared || &again.Passages[0] != &first.Passages[0] {
		t.Errorf("an unchanged page of 3,200 elements was read again, or its spans were not spared (%v)", spared)
	}
}

func TestSpansAreAskedWhereSheetsCannotTell(t *testing.T) {
	t.Parallel()
	d := start(t, session.Options{})
	var manySelectors string
	for i := range 50 {
		manySelectors += fmt.Sprintf(`:where(.a%d) { display: block }`, i)
	}
	for _, css := range []string{
		`p { .gone { display: none } }`,
		`.gone { color: red; @media screen { display: none } }`,
		`@scope (p) { :scope > .gone { display: none } }`,
		`@namespace h "http://www.w3.org/1999/xhtml"; h|span.gone { display: none }`,
		// These could tell, but at more cost than they save.
		strings.Repeat(`.other { color: red }`, tokens) + `.gone { display: none }`,
		manySelectors + `.gone { display: none }`,
		`.k { animation: fade 1ms both } .gone { display: none }`,
	} {
		o, spared := d.readListing(serve(t, map[string]string{"/": listing(`<style>` + css + `</style><p>one <span class=gone>secret</span> two`)}).URL)
		if spared {
			t.Errorf("spans were spared under %.80s", css)
		}
		has(t, content(o), `"one two"`)
	}
}

func TestSparedSpansReadTheSameUnderRandomStyles(t *testing.T) {
	t.Parallel()
	d := start(t, session.Options{})
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from string) string {
		choices := strings.Split(from, "|")
		return choices[random.IntN(len(choices))]
	}
	var tree func(depth int) string
	tree = func(depth int) (html string) {
		for range 1 + random.IntN(3) {
			if html += pick("one|two | three|\n| "); depth > 0 {
				tag := pick("span|span|span|code|em|b|div|pre|li|label|a href=http://example.test|button")
				html += fmt.Sprintf("<%s class=%s>%s</%s>", tag, pick("a|b|c|d|e|f"), tree(depth-1), strings.Fields(tag)[0])
			}
		}
		return html
	}
	for range 12 {
		page := "<style>"
		for range 6 {
			page += fmt.Sprintf("#mix %s%s { %s }\n", pick("|.a |.b > |div > |.c + "), pick(".d|.e|span.f|code|div.a|:nth-child(3)|:is(b, em)"),
				pick("display:none|display:block|display:flex|display:grid|display:contents|display:inline-block|display:table|visibility:hidden|"+
					"visibility:visible|cursor:pointer|cursor:text|float:left|position:absolute|white-space:pre|overflow:hidden|color:red"))
		}
		d.readBothWays(page + "</style><div id=mix>" + tree(4) + tree(4) + "</div>")
	}
}

func TestTextPastASCIIArrivesWhole(t *testing.T) {
	t.Parallel()
	const words = `naïve — \u00e9 "é" 😀 Привет 日本語`
	for _, filler := range []string{"plain ", "щука "} {
		has(t, content(visit(t, "<p>"+words+"<p>"+strings.Repeat(filler, 500)).look()), strconv.Quote(words))
	}
}
