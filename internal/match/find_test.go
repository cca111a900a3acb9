package match

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

func asIs(s string) string { return s }

func TestRanking(t *testing.T) {
	for _, c := range []struct {
		goal  string
		names []string // the last is the best
	}{
		{"Open the page on Built-in Types", []string{"The Python Tutorial", "Built-in Functions", "Data Types", "Other Built-in Types", "Built-in Types"}},
		{"read about logarithms", []string{"About", "Power and logarithmic functions"}},
		{"open row 12", []string{"Row 1", "Row 120", "Row 12"}},
		{"resume settings", []string{"Account settings", "Résumé settings"}},
		{"打开内置类型页面", []string{"内置函数", "数据类型", "内置类型"}},
		{"設定ページを開く", []string{"ホーム", "ヘルプ", "設定"}},
		{"открой настройки", []string{"Главная", "НАСТРОЙКА"}},
		{"press Go", []string{"To the top", "Go"}},
	} {
		r := NewRanker(c.goal)
		for _, name := range c.names {
			r.Add(name)
		}
		if best := Best(r.Scores()); len(best) == 0 || best[0] != len(c.names)-1 {
			t.Errorf("%q ranks %v as %v", c.goal, c.names, best)
		}
	}
}

func TestFillerWordsAloneAreNoMatch(t *testing.T) {
	r := NewRanker("go to the cart")
	r.Add("Back to the top")
	if score := r.Scores()[0]; score != 0 {
		t.Errorf("score = %v", score)
	}
}

func TestFind(t *testing.T) {
	p := page(cities + `<select id=s aria-label=Country><option>Chile<option>Peru</select><p off>` + strings.Repeat("é ", 300) + `Peru has hunter2 llamas</p>`)
	hits, total := Find(p.Observation, "peru", 10, func(s string) string { return strings.ReplaceAll(s, "hunter2", "{{P}}") })
	got := fmt.Sprint(hits)
	for _, want := range []string{`lima control button "Delete" in row: `, `with the option "Peru"`, "3 | Lima | Peru", "Peru has {{P}} llamas false"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
	if total != 4 || !utf8.ValidString(got) {
		t.Errorf("%d hits: %q", total, got)
	}
	if hits, _ := Find(p.Observation, "ountr", 10, asIs); len(hits) != 1 || hits[0].ID != "s" {
		t.Errorf("part of a word found %v", hits)
	}
}

func TestFindGivesThePassageFirstAndWhole(t *testing.T) {
	passage := "Ann added the labels bug and urgent" + strings.Repeat(", and more", 40)
	p := page(`<p><a id=a href=/a>Labels</a></p><p><a id=b href=/b>Recently added</a></p><p>` + passage + `</p><p>The labels that were added</p>`)
	hits, total := Find(p.Observation, "added the labels", 10, asIs)
	if total != 2 || hits[0].Text != passage {
		t.Errorf("%d hits: %v", total, hits)
	}
}

func TestElsewhere(t *testing.T) {
	p := page(`<p>Order form</p><div off><p>Lorem ipsum</p><p>Your order has shipped</p><p>Total: 12 EUR</p></div>`)
	if got := fmt.Sprint(p.Elsewhere("check the order", []string{"total:  12"}, 3, asIs)); got != "[Total: 12 EUR Your order has shipped]" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkResolveWithin(b *testing.B) {
	for _, rows := range []int{3_500, 35_000} {
		var markup strings.Builder
		for i := range rows {
			fmt.Fprintf(&markup, "<tr><td>City %d</td><td><button>Delete</button></td></tr>", i)
		}
		obs := page("<table>" + markup.String()).Observation
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				if len(New(obs).Resolve(action.Click, "delete", "City 3400")) != 1 {
					b.Fatal("no match")
				}
			}
		})
	}
}
