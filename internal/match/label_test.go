package match

import (
	"fmt"
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// way is one path by which a step picks a thing: whether asked finds what a page calls shown.
type way struct {
	name  string
	finds func(asked, shown string) bool
}

func showing(markup, shown string) *Page {
	return page(fmt.Sprintf(markup, html.EscapeString(shown)))
}

func clicks(markup string) func(asked, shown string) bool {
	return func(asked, shown string) bool {
		return len(showing(markup, shown).Resolve(action.Click, asked, "")) > 0
	}
}

func narrows(markup string) func(asked, shown string) bool {
	return func(asked, shown string) bool {
		return len(showing(markup, shown).Resolve(action.Click, "Drop", asked)) > 0
	}
}

func reads(markup string) func(asked, shown string) bool {
	return func(asked, shown string) bool {
		return len(showing(markup, shown).Regions(asked, "")) > 0
	}
}

// byName holds the ways that take a whole name.
var byName = []way{
	{"target", clicks(`<button>%s</button>`)},
	{"alias", func(asked, shown string) bool {
		p := page(`<button>Drop</button>`)
		p.Controls[0].Aliases = []string{shown}
		return len(p.Resolve(action.Click, asked, "")) > 0
	}},
	{"option", func(asked, shown string) bool {
		return len(Choices([]observe.Option{{Caption: shown}}, asked)) > 0
	}},
}

// byWords holds the ways that take some words of a text.
var byWords = []way{
	{"text", clicks(`<p id=a>%s</p>`)},
	{"within a row", narrows(`<table><tr><td>%s</td><td><button>Drop</button></td></tr></table>`)},
	{"within a line", narrows(`<ul><li>%s <button>Drop</button></ul>`)},
	{"within a section", narrows(`<section aria-label="%s"><button>Drop</button></section>`)},
	{"field", func(asked, shown string) bool {
		return len(showing(`<input aria-label="%s">`, shown).ResolveLoosely(action.Type, asked, "")) > 0
	}},
	{"read a section", reads(`<h2>%s</h2><p>Lorem</p>`)},
	{"read a line", reads(`<p>%s</p>`)},
}

func expect(t *testing.T, ways []way, asked, shown string, want bool) {
	t.Helper()
	for _, w := range ways {
		if w.finds(asked, shown) != want {
			t.Errorf("%s: %q finds %q: %v, want %v", w.name, asked, shown, !want, want)
		}
	}
}

func expectDistinct(t *testing.T, a, b string) {
	t.Helper()
	for _, ways := range [][]way{byName, byWords} {
		expect(t, ways, a, b, false)
		expect(t, ways, b, a, false)
	}
}

func TestLabelsThatDiffer(t *testing.T) {
	for _, family := range [][]string{
		{"ann@x.com", "jo.ann@x.com", "joann@x.com", "jo-ann@x.com", "ann@x.com.au", "ann", "@ann", "#ann", "x.com"},
		{"jo ann@x.com", "joann@x.com"},
		{"prod", "prod-backup", "prod_backup", "prod.backup", "prod/backup", "backup", "--prod"},
		{"1/12", "11/2", "1 12", "11 2", "112", "1.12", "1,12", "1, 12", "1-12", "1:12"},
		{"report.pdf", "report.pdf.bak", "old_report.pdf", "report", "report(1).pdf", "report1.pdf", "re-port.pdf"},
		{"/api/users", "/api/users/7", "api/users", "/api/users/", "users", "/api/us-ers"},
		{"10", "-10", "+10", "10%", "$10", "€10", "10.5", "1,10", "10:30", ".10", "10°", "10+", `10"`, "10'", "10²"},
		{"10", "10 %", "10 €", "$ 10", "10：30"},
		{"10", "10％"},
		{"v1.2", "v1.2.3", "v12", "v1.2-rc"},
		{"INV-7", "INV-7-B", "INV-7B", "INV7", "7"},
		{"AB-C1", "A-BC1"},
		{"5", "< 5", "> 5", "≤ 5", "+ 5", "− 5"},
		{"5 min", "< 5 min", "> 5 min", "- 5 min"},
		{"A", "A+", "A-", "A*"},
		{"Grade A", "Grade A+", "Grade A-"},
		{"C", "C#", "C++", "C♯"},
		{".env", "env", ".env.local", "prod.env"},
		{"★★★", "★★", "★★☆"},
		{"Rated ★★★", "Rated ★★"},
		{"x", "x²", "x³", "x2"},
		{"3", "👍 3", "👎 3"},
		{"👍 Vote", "👎 Vote"},
		{"« Page", "Page »"},
		{"Zoom +", "Zoom −"},
		{"Price (€)", "Price ($)"},
		{"host", "host:8080", "8080", "host:80"},
		{"O'Neil", "Neil", "O"},
		{"報告", "報告.pdf"},
		{"10円", "-10円", "110円", "1,10円"},
	} {
		for i, a := range family {
			for _, b := range family[:i] {
				expectDistinct(t, a, b)
			}
		}
	}
}

func TestDecorationOfAName(t *testing.T) {
	for _, c := range [][2]string{
		{"email", "E-mail *"},
		{"Email:", "* Email"},
		{"email 2", "E-mail 2*"},
		{"Name", "Name (required):"},
		{"Name", "Name * ⓘ"},
		{"X", "X *"},
		{"Save", "Save…"},
		{"Save...", "Save…"},
		{"Next", "Next ›"},
		{"Next", "Next→"},
		{"Next >", "Next ›"},
		{"Step 2", "Step 2 →"},
		{"Back", "« Back"},
		{"Add item", "+ Add item"},
		{"Delete", "🗑️ Delete"},
		{"Delete", "\uf1f8Delete"},
		{"edit", "[Edit]"},
		{"Login", "Log in"},
		{"Sign in", "Sign-in"},
		{"Yes delete", "Yes, delete!"},
		{"Forgot password", "Forgot password?"},
		{"Don't save", "Don’t save"},
		{`Open "a"`, "Open “a”"},
		{"10-20", "10 – 20"},
		{"-5", "− 5"},
		{"10kg", "10 kg"},
		{"Import/Export data", "Import / Export data"},
		{"姓名", "＊姓名："},
		{"新建", "+新建"},
		{"価格(税込)", "価格（税込）"},
	} {
		expect(t, byName, c[0], c[1], true)
		expect(t, byName, c[1], c[0], true)
	}
}

func TestWordsOfAText(t *testing.T) {
	for _, c := range [][2]string{
		{"Quito", "Quito, Ecuador"},
		{"Quito", "Quito—the capital"},
		{"Quito", "✓Quito"},
		{"ann@x.com", "Write to ann@x.com."},
		{"ann@x.com", "Ann <ann@x.com>"},
		{"ann@x.com", "jo.ann@x.com and ann@x.com"},
		{"prod", "Main (prod), EU"},
		{"prod", "Drop “prod”?"},
		{"1042", "Order #1042"},
		{"1042", "#1042"},
		{"1042", "Ann - 1042 - shipped"},
		{"1042", "Ann·1042·shipped"},
		{"1042", `Order "1042"`},
		{"Order 1042", "Order 1042 ›"},
		{"10", "10"},
		{"$10", "Pay $10."},
		{"C++", "C, C++, C#"},
		{"O'Neil", "Ann O’Neil"},
		{"2020-2024", "Years 2020–2024"},
		{"Name", "Full name*"},
		{"東京", "明日の東京の天気"},
		{"東京", "東京(2)"},
		{"1042", "注文1042を削除"},
		{"1042", "ID：1042，Ann"},
		{"ann@x.com", "メール:ann@x.com（管理者）"},
	} {
		expect(t, byWords, c[0], c[1], true)
	}
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

// code makes an address, file name, amount or the like, from so few parts that two are often nearly alike.
func code(r *rand.Rand) []string {
	atoms := []string{"1", "2", "11", "12", "ann", "prod", "x", "é"}
	parts := []string{pick(r, "", "", "", "-", "+", "$", "€", "@", ".", "/", "<", ">"), pick(r, atoms...)}
	for range r.IntN(3) {
		parts = append(parts, pick(r, ".", "/", "_", "@", ":", ",", "'", "+", "-1", ""), pick(r, atoms...))
	}
	return append(parts, pick(r, "", "", "", "%", "+", "-", "#", "++", "²", "€", "/"))
}

// neighbour changes one part of a code, or takes some from an end.
func neighbour(r *rand.Rand, parts []string) string {
	i := r.IntN(len(parts))
	head, tail := strings.Join(parts[:i], ""), strings.Join(parts[i+1:], "")
	return pick(r, head+tail, head+pick(r, "$", "/", "_", "7", "%")+tail, parts[i]+tail, head+parts[i])
}

func TestDistinctLabelsNeverMatch(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 1))
	for range 1500 {
		parts := code(r)
		a, b := strings.Join(parts, ""), neighbour(r, parts)
		// What is left may be no label, or the same one with a sentence's punctuation.
		if a == b || !strings.ContainsFunc(b, isWord) || strings.Trim(b, ",:'") != b || strings.HasSuffix(b, ".") {
			continue
		}
		expectDistinct(t, a, b)
		expect(t, byWords, a, "See "+b+", please", false)
		if t.Failed() {
			return
		}
	}
}

func TestALabelMatchesItsDecoratedForms(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 2))
	for range 500 {
		c := strings.Join(code(r), "")
		name := pick(r, "Save", "Add item", "Straße", "削除", "Open "+c+" now")
		shown := pick(r, "", "+ ", "« ", "🗑 ", "* ") + name + pick(r, "", " *", "*", ":", "…", "...", " ›", " (required)")
		expect(t, byName, strings.ToLower(name), strings.ReplaceAll(shown, " ", "  "), true)
		expect(t, byName, c, strings.ToUpper(c)+pick(r, ":", " *", "…", " (optional)"), true)
		expect(t, byWords, c, fmt.Sprintf(pick(r, "%s", "See %s.", "%s, then", "One (%s)", "Is it “%s”?"), c), true)
		if t.Failed() {
			return
		}
	}
}

func TestNamesOfNearTwinsResolve(t *testing.T) {
	long := strings.Repeat("word ", 11)
	texts := []string{"ann@x.com", "jo.ann@x.com", "prod", "prod-backup", "$10", "€10", "★★", "★★★", "O’Neil", long + "10 € each", long + "10 % each"}
	markup := ""
	for i, text := range texts {
		markup += fmt.Sprintf(`<tr><td id=cell%d>%s</td><td><button id=drop%[1]d>Drop</button></td></tr>`, i, text)
	}
	p := page("<table>" + markup + "</table>")
	for i, text := range texts {
		for _, id := range []string{fmt.Sprint("cell", i), fmt.Sprint("drop", i)} {
			thing, _ := p.ByID(id)
			target, within, unique := p.Name(action.Click, thing)
			if got := ids(p.Resolve(action.Click, target, within)); !unique || got != id {
				t.Errorf("%s of %q: named %q within %q, which is [%s]", id, text, target, within, got)
			}
		}
	}
}

func TestSearchTakesPartOfAnAddress(t *testing.T) {
	if _, total := Find(page(`<p>jo.ann@x.com</p>`).Observation, "ann@x.com", 10, asIs); total != 1 {
		t.Errorf("%d hits", total)
	}
}

func BenchmarkResolveDecorated(b *testing.B) {
	var markup strings.Builder
	for i := range 3_500 {
		fmt.Fprintf(&markup, "<p><button>Open city %d…</button></p>", i)
	}
	obs := page(markup.String()).Observation
	for b.Loop() {
		if len(New(obs).Resolve(action.Click, "open city 3400", "")) != 1 {
			b.Fatal("no match")
		}
	}
}
