package match

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
)

func page(markup string) *Page { return New(testkit.Page("https://app.example/list", markup)) }

func ids(found []Target) string {
	var list []string
	for _, t := range found {
		list = append(list, t.ID)
	}
	return strings.Join(list, " ")
}

const cities = `<table>
	<tr><td>1</td><td>Quito</td><td>Ecuador</td><td><button id=quito>Delete</button></td></tr>
	<tr><td>2</td><td>Quito Norte</td><td>Ecuador</td><td><button id=norte>Delete</button></td></tr>
	<tr><td>3</td><td>Lima</td><td>Peru</td><td><button id=lima>Delete</button></td></tr></table>`

var resolveCases = []struct {
	name, markup   string
	kind           action.Kind
	target, within string
	want           string
}{
	{"id", cities, action.Click, "lima", "", "lima"},
	{"as written beats case", `<button id=a>save</button><button id=b>Save</button>`, action.Click, "Save", "", "b"},
	{"decoration", `<input id=a aria-label="E-mail *">`, action.Type, "email", "", "a"},
	{"required suffix", `<input id=a aria-label="Name (required)">`, action.Type, "Name", "", "a"},
	{"decomposed accents", "<button id=a>Caf\u00e9</button>", action.Click, "cafe\u0301", "", "a"},
	{"signs are not decoration", `<a href=c>C</a><a href=d>15</a>`, action.Click, "C++", "", ""},
	{"a point is not decoration", `<a href=d>15</a>`, action.Click, "1.5", "", ""},
	{"symbols do not match each other", `<button>×</button>`, action.Click, "→", "", ""},
	{"part of a name is no match", `<button>Delete account</button>`, action.Click, "Delete", "", ""},
	{"a file's name has spaces", `<ul><li>final report.pdf <button>Delete</button></ul>`, action.Click, "Delete", "report.pdf", ""},
	{"a file after a colon", `<ul><li>Sent: report.pdf <button id=a>Delete</button></ul>`, action.Click, "Delete", "report.pdf", "a"},
	{"a stepper's bare sign", `<p id=a>-1+</p><p>A+</p>`, action.Click, "+", "", "a"},
	{"twins", cities, action.Click, "Delete", "", "quito norte lima"},
	{"whole cell beats words", cities, action.Click, "Delete", "Quito", "quito"},
	{"words", cities, action.Click, "Delete", "norte", "norte"},
	{"across cells", cities, action.Click, "Delete", "Lima Peru", "lima"},
	{"context as shown", cities, action.Click, "Delete", "row: Lima", "lima"},
	{"within fits two", cities, action.Click, "Delete", "Ecuador", "quito norte"},
	{"Row 1 is not Row 10", `<ul><li>Row 10 <button>Go</button><li>Row 11 <button>Go</button></ul>`, action.Click, "Go", "Row 1", ""},
	{"line without its caption", `<ul><li>Milk <button id=a>Go</button><li>Milk tea <button>Go</button></ul>`, action.Click, "Go", "Milk", "a"},
	{"toast beside the last row", `<div><p>Deleted Quito</p><table><tr><td>Lima</td><td><button>Delete</button></td></tr></table></div>`, action.Click, "Delete", "Quito", ""},
	{"toast beside the last box", `<div><p>Deleted Quito</p><div><p>Lima</p><div><button>Edit</button><button>Delete</button></div></div></div>`, action.Click, "Delete", "Quito", ""},
	{"the last box", `<div><p>Deleted Quito</p><div><p>Lima</p><div><button>Edit</button><button id=a>Delete</button></div></div></div>`, action.Click, "Delete", "Lima", "a"},
	{"list inside a card", `<article><p>Tea</p><ul><li><button id=a>Buy</button></ul></article><article><p>Rum</p><ul><li><button>Buy</button></ul></article>`, action.Click, "Buy", "Tea", "a"},
	{"row named by a field", `<ul><li><input value=Tea><button id=a>Buy</button><li><input value=Rum><button>Buy</button></ul>`, action.Click, "Buy", "Tea", "a"},
	{"section label", `<section aria-label=Billing><ul><li><input id=a aria-label=Street></ul></section><section aria-label=Shipping><ul><li><input aria-label=Street></ul></section>`, action.Type, "Street", "Billing", "a"},
	{"flat headings", `<h2>Billing</h2><input id=a aria-label=Street><h2>Shipping</h2><input id=b aria-label=Street>`, action.Type, "Street", "Shipping", "b"},
	{"a heading ends with its card", `<article><h2>Tea</h2><p>Green</p></article><p>Rum <button>Buy</button></p>`, action.Click, "Buy", "Tea", ""},
	{"unnamed by role", `<ul><li><input type=checkbox id=a><p>milk</p><li><input type=checkbox><p>tea</p></ul>`, action.Click, "checkbox", "milk", "a"},
	{"role and name", `<a href=x id=a>Search</a><button id=b>Search</button>`, action.Click, `button "Search"`, "", "b"},
	{"type prefers a field", `<a href=x>Email</a><input id=a aria-label="Email *">`, action.Type, "Email", "", "a"},
	{"click prefers a button", `<input aria-label=Search><button id=a>Search</button>`, action.Click, "Search", "", "a"},
	{"select prefers a select", `<button>Size</button><select id=a aria-label=Size><option>S</select>`, action.Select, "Size", "", "a"},
	{"upload prefers a file input", `<button>CV</button><input id=a type=file aria-label=CV>`, action.Upload, "CV", "", "a"},
	{"covered twin", `<div covered><button>OK</button></div><dialog><button id=a>OK</button></dialog>`, action.Click, "OK", "", "a"},
	{"copies of a link", `<p off><a href=/docs>Docs</a></p><a id=a href=/docs>Docs</a>`, action.Click, "Docs", "", "a"},
	{"links that lead nowhere", `<ul><li>A <a id=a href="#">Drop</a><li>B <a id=b href="#">Drop</a></ul>`, action.Click, "Drop", "", "a b"},
	{"copies of a field", `<form action=/s><input id=a name=q aria-label=Find></form><form action=/s><input name=q aria-label=Find></form>`, action.Type, "Find", "", "a"},
	{"fields of one form", `<form action=/s><input id=a name=q aria-label=Qty><input id=b name=q aria-label=Qty></form>`, action.Type, "Qty", "", "a b"},
	{"a form in each row", `<ul><li><form method=post action=/s><input id=a name=q aria-label=Qty></form><li><form method=post action=/s><input id=b name=q aria-label=Qty></form></ul>`, action.Type, "Qty", "", "a b"},
	{"text", `<p id=a>Buy milk</p><p>Buy milk today</p>`, action.Click, "buy milk", "", "a"},
	{"text beats a borrowed name", `<ul><li><input type=checkbox aria-label=milk guessed><p id=a>milk</p></ul>`, action.DoubleClick, "milk", "", "a"},
	{"text cannot be typed into", `<p>Email</p>`, action.Type, "Email", "", ""},
	{"a caption is taken off a line once", `<ul><li>Godot <button>Go</button></ul>`, action.Click, "Go", "dot", ""},
	{"a caption's number is not text", `<p id=a>Likes <button>👍 3</button></p>`, action.Click, "3", "", ""},
	{"a sign in the next cell", `<table><tr><td>-</td><td>10 kg</td><td>€</td><td><button id=a>Go</button></td></tr></table>`, action.Click, "Go", "10", "a"},
	{"unspaced script", `<ul><li>東京の天気 <button id=a>削除</button><li>大阪の天気 <button>削除</button></ul>`, action.Click, "削除", "東京", "a"},
}

func TestResolve(t *testing.T) {
	for _, c := range resolveCases {
		t.Run(c.name, func(t *testing.T) {
			if got := ids(page(c.markup).Resolve(c.kind, c.target, c.within)); got != c.want {
				t.Errorf("%q within %q = [%s], want [%s]", c.target, c.within, got, c.want)
			}
		})
	}
}

func TestWhateverResolvesCanBeNamed(t *testing.T) {
	for _, c := range resolveCases {
		p := page(c.markup)
		found := p.Resolve(c.kind, c.target, c.within)
		if len(found) != 1 {
			continue
		}
		byID, _ := p.ByID(found[0].ID)
		target, within, unique := p.Name(c.kind, byID)
		if got := ids(p.Resolve(c.kind, target, within)); !unique || got != c.want || target == c.want {
			t.Errorf("%s: named %q within %q (unique %v), which is [%s], want [%s]", c.name, target, within, unique, got, c.want)
		}
	}
}

func TestNameAvoidsPositionsAndAdmitsDoubt(t *testing.T) {
	p := page(cities + `<ul><li>Tea <button>Buy</button><li>Tea <button>Buy</button><li>Tea <button id=same>Buy</button></ul>`)
	lima, _ := p.ByID("lima")
	if target, within, _ := p.Name(action.Click, lima); target != "Delete" || within != "Lima" {
		t.Errorf("named %q within %q, want Delete within Lima", target, within)
	}
	same, _ := p.ByID("same")
	if _, _, unique := p.Name(action.Click, same); unique {
		t.Error("one of two identical rows was called unique")
	}
}

func TestPhraseIsAsThePageHasIt(t *testing.T) {
	p := page(`<p>Read the Small Print — now, PROD-2 and Prod, by O’Neil…</p>`)
	for target, want := range map[string]string{"small print": "Small Print", "print - now": "Print — now", "prod": "Prod", "o'neil": "O’Neil"} {
		found := p.Resolve(action.Click, target, "")
		if len(found) != 1 || found[0].Phrase != want {
			t.Errorf("%q: got %+v", target, found)
		}
	}
}

func TestChoices(t *testing.T) {
	options := page(`<select><option>Peru<optgroup label=US><option>Paris</optgroup><optgroup label=France><option>Paris</optgroup><option>Peru</select>`).Controls[0].Options
	for caption, want := range map[string]string{"peru": "[0]", "Paris": "[1 2]", "Paris (France)": "[2]", "Par": "[]", "?": "[]"} {
		if got := fmt.Sprint(Choices(options, caption)); got != want {
			t.Errorf("%q = %s, want %s", caption, got, want)
		}
	}
}
