package session_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/run"
)

func TestTypedTextIsText(t *testing.T) {
	t.Parallel()
	const pay = `<form onsubmit="log('paid', f.value); return false"><input id=f aria-label=Field oninput="%s"><button id=pay>Pay $500 now</button></form>`
	const keep = `<button onclick="log(JSON.stringify(%s))">Keep</button>`
	typed := func(text, more string) string {
		return fmt.Sprintf(`{"type":"type","target":"Field","text":%q%s}`, text, more)
	}
	kept := func(text string) string { return typed(text, "") + `,{"type":"click","target":"Keep"}` }
	boxes := func(attributes string) string {
		return `<fieldset id=code><legend>Field</legend>` + strings.Repeat(`<input style="width:20px" `+attributes+`>`, 6) + `</fieldset>` +
			fmt.Sprintf(keep, `[...code.elements].map(box => box.value).join()`)
	}
	tryInputs(t, map[string]inputCase{
		"a line break sends no form": {html: fmt.Sprintf(pay, ""), actions: typed("rent\n", ""), note: "has one line"},
		"nor does a return":          {html: fmt.Sprintf(pay, ""), actions: typed("a\rb\r\n", ""), note: "has one line"},
		"nor one in a long text":     {html: fmt.Sprintf(pay, ""), actions: typed(strings.Repeat("a", 300)+"\n", ""), note: "has one line"},
		"nor one alone":              {html: fmt.Sprintf(pay, ""), actions: typed("\n", ""), note: "has one line"},
		"nor one at the focus":       {html: fmt.Sprintf(pay, ""), actions: typed("a", "") + `,{"type":"type","text":"b\n"}`, note: "has one line"},
		"submit sends it once":       {html: fmt.Sprintf(pay, ""), actions: typed("rent\nMay\n", `,"submit":true`), log: "paid rent May", note: "has one line"},
		"a line break sends no message": {
			html:    `<div id=f contenteditable aria-label=Field onkeydown="event.key == 'Enter' && log('sent')">old</div>` + fmt.Sprintf(keep, "f.children.length + f.textContent"),
			actions: kept("a\n\nb"), log: `"2ab"`,
		},
		"the focus moves to a button": {
			html:    fmt.Sprintf(pay, "value.length == 3 && pay.focus()"),
			actions: typed("one two three", ""), stopped: "typing stopped after 3 characters: the focus moved to button#pay 'Pay $500 now'",
		},
		"it moves there after the last key": {
			html:    fmt.Sprintf(pay, "value.length == 3 && pay.focus()"),
			actions: typed("one", `,"submit":true`), stopped: "Enter was not pressed",
		},
		"it moves as a key goes down": {
			html:    `<input aria-label=Field onkeydown="event.key == 'c' && other.focus()"><input id=other aria-label=Other oninput="log(value)">`,
			actions: typed("abcd", ""), stopped: "typing stopped after 2 characters",
		},
		"it moves to a frame": {
			html: `<input aria-label=Field oninput="value.length == 2 && frames[0].other.focus()">
				<iframe srcdoc="<input id=other aria-label=Other oninput='top.log(value)'>"></iframe>`,
			actions: typed("abcd", ""), stopped: "typing stopped after 2 characters",
		},
		"a button has it from the start": {
			html:    `<button autofocus onclick="log('pressed')">Send</button>`,
			actions: `{"type":"keypress","target":"Send","keys":["Shift"]},{"type":"type","text":"a b"}`, stopped: "a space would press",
		},
		"the field is redrawn at each key": {
			html: `<div id=box oninput="const old = f, at = old.value.length; old.replaceWith(old.cloneNode()); f.focus(); f.setSelectionRange(at, at)">
				<input id=f aria-label=Field></div>` + fmt.Sprintf(keep, "f.value"),
			actions: kept("one two"), log: `"one two"`,
		},
		"a mask puts its caret back late": {
			html: `<input id=f aria-label=Field oninput="value = value.replace(/\D/g, '').replace(/(\d\d)(?=\d)/g, '$1 '); setSelectionRange(0, 0);
				setTimeout(() => f.setSelectionRange(99, 99), 10)">` + fmt.Sprintf(keep, "f.value"),
			actions: kept("12345"), log: `"12 34 5"`, note: `the field holds "12 34 5"`,
		},
		"boxes pass it on":      {html: boxes(`maxlength=1 oninput="nextSibling?.focus()"`), actions: kept("482913"), log: `"4,8,2,9,1,3"`},
		"boxes pass it on late": {html: boxes(`maxlength=1 value=0 oninput="setTimeout(() => nextSibling?.focus(), 20)"`), actions: kept("482913"), log: `"4,8,2,9,1,3"`},
		"boxes do not":          {html: boxes(`maxlength=1`), actions: kept("482913"), log: `"4,,,,,"`, note: "the text was cut"},
		"a code has a dash":     {html: boxes(`maxlength=1 oninput="nextSibling?.focus()"`), actions: kept("482-913"), log: `"4,8,2,9,1,3"`},
		"a full field passes it on": {
			html:    `<input aria-label=Field maxlength=4 size=4 oninput="value.length == 4 && cvc.focus()"><input id=cvc aria-label=CVC maxlength=3 size=3 oninput="log(value)">`,
			actions: typed("1220", "") + "," + typed("122030", ""), stopped: "typing stopped after 4 characters",
		},
		"each tag is made once": {
			html:    `<input aria-label=Field oninput="const tags = value.split(','); value = tags.pop(); tags.forEach((tag) => log(tag))">`,
			actions: typed("ann,bob,cy", ""), log: "ann|bob", note: `holds "cy"`,
		},
		"a paste that goes elsewhere is not repeated": {
			html:    `<div contenteditable aria-label=Field onpaste="log('attached'); return false" oninput="log('written')"></div>`,
			actions: typed("a\nb", ""), log: "attached", note: "empty after typing",
		},
		"a lost space is told": {html: `<input aria-label=Field oninput="value = value.replace('  ', ' ')">`, actions: typed("a  b", ""), note: "with other spaces"},
		"a cut password is told": {
			html: `<input type=password aria-label=Field maxlength=4>`, actions: typed("hunter22", ""), note: "does not hold the password as typed",
		},
		"emptying an empty field deletes no tag": {html: `<input aria-label=Field onkeydown="log(event.key)">`, actions: typed("", "")},
	})
}

func TestASecretInBoxesIsNotShown(t *testing.T) {
	t.Parallel()
	d := visit(t, `<div id=code>`+strings.Repeat(`<input aria-label=Code maxlength=1 style="width:20px" oninput="nextSibling?.focus()">`, 4)+
		`</div><button onclick="log([...code.children].map((box) => box.value).join(''))">Keep</button>`)
	secret := run.Secret{Name: "PIN", Value: "ЖЯЮФ", Allows: func(string) bool { return true }}
	_, result := d.pursue(nil, taskOf(t, `{"type":"type","target":"Code","index":0,"text":"{{PIN}}"},{"type":"click","target":"Keep"}`),
		run.Options{PlanOnly: true, Secrets: []run.Secret{secret}})
	d.wantLog(secret.Value)
	lacks(t, asJSON(t, result), append(strings.Split(secret.Value, ""), "does not hold")...)
}
