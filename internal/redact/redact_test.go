package redact

import (
	"encoding/json"
	"flag"
	"html"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still override it
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func TestSpellings(t *testing.T) {
	r := New()
	r.Add("PW", "p@ss  wörd/<&\"'%😀\n")
	for name, text := range map[string]string{
		"plain":              `p@ss  wörd/<&"'%😀`,
		"collapsed":          `p@ss wörd/<&"'%😀`,
		"upper-cased":        `P@SS WÖRD/<&"'%😀`,
		"form":               `p%40ss++w%C3%B6rd%2F%3C%26%22%27%25%F0%9F%98%80`,
		"encodeURIComponent": `p%40ss%20%20w%C3%B6rd%2F%3C%26%22'%25%F0%9F%98%80`,
		"address bar":        `p@ss%20%20w%c3%b6rd/%3c&%22%27%%f0%9f%98%80`,
		"form in Latin-1":    `p%40ss++w%F6rd%2F%3C%26%22%27%25%26%23128512%3B`,
		"URL in a URL":       `p%2540ss%2B%2Bw%25C3%25B6rd%252F%253C%2526%2522%2527%2525%25F0%259F%2598%2580`,
		"HTML in a path":     `p@ss%20%20w%C3%B6rd%2F&lt%3B&amp%3B&%2334%3B&%2339%3B%25%F0%9F%98%80`,
		"PHP's JSON":         `p@ss  w\u00f6rd\/<&\"'%\ud83d\ude00`,
		"Go's JSON":          `p@ss  wörd/\u003c\u0026\"'%😀`,
		"HTML":               `p&commat;ss&nbsp; w&ouml;rd&#x2F;&lt;&amp;&quot;&#039;%&#128512;`,
	} {
		if got := r.String("a " + text + " z"); got != "a {{PW}} z" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestString(t *testing.T) {
	r := New()
	for _, s := range [][2]string{{"A", "abcdef"}, {"B", "defghi"}, {"LONG", "abcdef12"}, {"PIN", "42"}, {"password", "password"}, {"EMPTY", " "}, {"AGAIN", "abcdef"}} {
		r.Add(s[0], s[1])
	}
	for text, want := range map[string]string{
		"":                    "",
		"abcde 100% &x; {{":   "abcde 100% &x; {{",
		"xabcdefx abcdef":     "x{{A}}x {{A}}",
		"abcdefghi":           "{{A}}{{B}}",
		"abcdef12":            "{{LONG}}",
		"pin=42&n=1420":       "pin={{PIN}}&n=1420",
		"Password: password.": "Password: {{password}}.",
	} {
		if got := r.String(text); got != want || r.String(got) != want {
			t.Errorf("%q: got %q and then %q, want %q", text, got, r.String(got), want)
		}
	}
	var none *Redactor
	none.Add("A", "abcdef")
	if none.String("abcdef") != "abcdef" || New().String("abcdef") != "abcdef" {
		t.Error("an empty Redactor changed text")
	}
}

func TestAnyTwoEncodings(t *testing.T) {
	unquote := func(s string) string { return s[1 : len(s)-1] }
	encoding := rapid.SampledFrom([]func(string) string{
		func(s string) string { return s }, url.QueryEscape, url.PathEscape, html.EscapeString,
		func(s string) string { b, _ := json.Marshal(s); return unquote(string(b)) },
	})
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[!-~éñ語😀][ -~\téñ語😀]{2,12}[!-~]{3}`).Draw(t, "value")
		text := encoding.Draw(t, "outer")(encoding.Draw(t, "inner")(value))
		r := New()
		r.Add("S", value)
		if got := r.String("\x00" + text + "\x00"); strings.ReplaceAll(got, "{{S}}", "") != "\x00\x00" {
			t.Fatalf("%q as %q gave %q", value, text, got)
		}
	})
}

func TestConcurrentAdds(t *testing.T) {
	r := New()
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			r.Add("S", "secret-"+strconv.Itoa(i))
			r.String("secret-0")
		})
	}
	wg.Wait()
	for i := range 8 {
		if got := r.String("secret-" + strconv.Itoa(i)); got != "{{S}}" {
			t.Errorf("lost %s", got)
		}
	}
}

func BenchmarkString(b *testing.B) {
	r := New()
	r.Add("PW", "swordfish & chips")
	text := strings.Repeat("Some ordinary sentences, as pages say: see /a?b=c%20d&e. ", 20000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r.String(text)
	}
}

func TestPiecesAndCommonWords(t *testing.T) {
	r := New()
	r.Add("KEY", "k3Yq9-zXw7Rt2_mB5nLc")
	r.Add("PASSWORD", "Password123!")
	r.AddCommon("WORD", "admin")
	for text, want := range map[string]string{
		"key k3Yq9-zXw7":         "key {{KEY}}",
		"k3Yq9-zX… and more":     "{{KEY}}… and more",
		"w7Rt2_mB5nLc":           "{{KEY}}",
		"k3Yq9 is short":         "k3Yq9 is short",
		"Password":               "Password",
		"Password123":            "Password123",
		"Open admin panel":       "Open admin panel",
		"/admin/?word=admin&x=1": "/admin/?word={{WORD}}&x=1",
		"?role=administrator":    "?role=administrator",
	} {
		if got := r.String(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestJSONHidesOnlyTheValuesThatAPageMayWrite(t *testing.T) {
	r := New()
	r.Add("A", "step")
	r.Add("B", "1234")
	got, err := JSON(map[string]any{"kind": "step", "step": 1234, "notes": []string{"a step", `"kind":`}, "text": "<1234>"}, r.String, "kind")
	const want = `{"kind":"step","notes":["a {{A}}","\"kind\":"],"step":1234,"text":"<{{B}}>"}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
