package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
)

// finish runs a script whose one function, echo, returns its arguments, and gives its value or its error.
func finish(ctx context.Context, t testing.TB, source string) (string, error) {
	t.Helper()
	s, err := Start(source, []string{"echo", "url"})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.thinking = -time.Minute // The race detector makes the engine many times slower.
	for {
		m, err := s.Next(ctx)
		switch {
		case err != nil:
			return "", err
		case m.Function != "":
			s.Answer(Reply{Value: m.Arguments})
		case m.Error != "":
			return fmt.Sprintf("line %d: %s", m.Line, m.Error), nil
		case m.Value == nil:
			return "nothing", nil
		default:
			return *m.Value, nil
		}
	}
}

func wantEnds(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got, err := finish(t.Context(), t, c[0])
		if err != nil || !strings.Contains(got, c[1]) || len(got) > 2100 {
			t.Errorf("%.100s\ngave %.300s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}

func TestModernSyntaxAndWhatIsReturned(t *testing.T) {
	wantEnds(t, [][2]string{
		{"const [a] = await echo(2)\nreturn a ** 3", "8"},
		{`class A { #n = 1; static of = () => new A(); get n() { return this.#n } } return A.of()?.n ?? 0`, "1"},
		{`return Object.groupBy([1, 2, 3].toReversed(), n => n % 2)`, `{"0":[2],"1":[3,1]}`},
		{`return /(?<=#)(?<id>\d+)/u.exec("Order #12").groups.id.padStart(4, "0")`, "0012"},
		{`return [new Map([["a", new Set([1])]]), 5n, NaN, "é😀"]`, `[{"a":[1]},"5","NaN","é😀"]`},
		{`echo(1).length;`, "1"},
		{`async () => { return echo("called")[0] }`, "called"},
		{"echo(1)\necho(2) // and no return", "nothing"},
		{`return echo({within: undefined}, () => 1)`, `[{"within":null},"() => 1"]`},
	})
}

func TestErrorsNameTheLineAndWhatToWrite(t *testing.T) {
	wantEnds(t, [][2]string{
		{"echo(1)\n\nnull.x", "line 3: TypeError"},
		{"function f() {\n  throw new RangeError('no')\n}\nawait 1\nf()", "line 2: RangeError: no"},
		{"throw {code: 7}", `it threw {"code":7}`},
		{"\nawait page.click('Save')", `line 2: ReferenceError: 'page' is not defined: there is no such object; call the actions as functions`},
		{"async (page) => { await page.goto('/') }", `there is no page object; call the actions as functions`},
		{"return document.querySelector('h1')", "evaluate(() => document.title)"},
		{"await new Promise(r => setTimeout(r, 9))", "write wait(500)"},
		{"await new Promise(() => {})", "nothing will settle"},
		{"const url = url(); return url", "a variable hides the function url"},
		{"clik('Save')", "the functions are echo, url"},
		{"async function main() {\n  await page.click('Save')\n}\nmain()", "line 2: ReferenceError"},
		{"[1].forEach(async () => { await 1; throw new Error('boom') }); return 'ok'", "line 1: Error: boom"},
		{"const late = Promise.reject(new Error('boom')); await 1; return await late.catch(() => 'caught')", "caught"},
		{"const a = []; a.push(a); throw a", "no form in JSON"},
		{"echo(1).click()", "plain data"},
		{"echo(/Save/)", "no regular expression"},
	})
	for source, want := range map[string]string{
		"echo(1)\nlet = = 2": "line 2: SyntaxError", "if (a) {\n\n": "line 3: SyntaxError: it ends too soon", "import fs from 'fs'": "line 1: SyntaxError",
		strings.Repeat(" ", MaxSource+1): "the limit is 100000",
	} {
		if err := Check(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
	for _, endless := range []string{"for (;;) echo()", "1}); for (;;); ({"} {
		if err := Check(endless); err != nil {
			t.Error(err)
		}
	}
}

func TestAScriptReachesNothing(t *testing.T) {
	t.Setenv("JEV_TEST_SECRET", "1")
	wantEnds(t, [][2]string{
		{`globalThis.left = 1; Array.prototype.left = 1`, "nothing"},
		{`return "earlier: " + typeof left + " " + [].left`, "earlier: undefined undefined"},
		{`return "<" + "require process std os fetch XMLHttpRequest WebSocket Worker scriptArgs print ask end".split(" ").filter(name => name in globalThis) + ">"`, "<>"},
		{`return await import("std").then(() => "loaded", () => "no module")`, "no module"},
		{`return await import("/etc/hostname").then(() => "loaded", () => "no module")`, "no module"},
	})
	e := takeKept()
	defer e.stop()
	if e.cmd.Env == nil || len(e.cmd.Env) > 0 {
		t.Errorf("the engine's environment is %v", e.cmd.Env)
	}
}

func TestHostileScriptsEndAtALimitAndNameIt(t *testing.T) {
	const memory, depth = "the limit is 64 MB", "past the limit of its stack"
	const nearlyFull = "const ballast = new ArrayBuffer(65e6);"
	wantEnds(t, [][2]string{
		{nearlyFull + `const a = []; for (;;) a.push("x".repeat(1e5) + a.length)`, memory},
		{nearlyFull + `globalThis.a = []; for (;;) a.push({})`, memory},
		{nearlyFull + `return "it fits"`, "it fits"},
		{`return "x".repeat(5e8)`, memory},
		{`return new ArrayBuffer(1e9)`, memory},
		{`(function f() { f() })()`, depth},
		{`return JSON.parse("[".repeat(1e6))`, depth},
		{`return "x".repeat(2e6)`, "the limit is 1048576"},
		{`let text = "x".repeat(1e4); while (text.length < 16e6) text += text; echo(text)`, "over the limit of 15 MB"},
		{`const a = []; a.push(a); return a`, "circular"},
		{`return "still works"`, "still works"},
	})
	stopped := errors.New("stopped")
	for _, source := range []string{
		`for (;;) {}`, `/(a+)+$/.test("a".repeat(60) + "!")`, `[].indexOf.call({length: 2 ** 53 - 1}, 1)`, `(function f() { Promise.resolve().then(f) })()`,
		`const a = []; for (;;) try { a.push(Array(1e5).fill(1)) } catch {}`,
	} {
		ctx, cancel := context.WithTimeoutCause(t.Context(), 200*time.Millisecond, stopped)
		if got, err := finish(ctx, t, source); !errors.Is(err, stopped) {
			t.Errorf("%s gave %s, %v", source, got, err)
		}
		cancel()
	}
	s, err := Start(`for (;;) {}`, []string{})
	if err != nil {
		t.Fatal(err)
	}
	engine := s.engine
	s.thinking = MaxThinking - 100*time.Millisecond
	_, err = s.Next(t.Context())
	s.Close()
	if !errors.Is(err, ErrThinking) || engine.cmd.ProcessState == nil {
		t.Errorf("an endless loop gave %v, and its process is %v", err, engine.cmd.ProcessState)
	}
}

func TestCallsBecomeActions(t *testing.T) {
	for call, want := range map[string]string{
		`click ["Edit",{"within":"Quito"}]`:              `{"type":"click","target":"Edit","within":"Quito"}`,
		`click [1042]`:                                   `{"type":"click","target":"1042"}`,
		`click [{"x":1,"y":2}]`:                          `{"type":"click","x":1,"y":2}`,
		`type ["Qty",3,{"submit":true}]`:                 `{"type":"type","target":"Qty","text":"3","submit":true}`,
		`type [7,"seven"]`:                               `{"type":"type","target":"7","text":"seven"}`,
		`type ["at the caret"]`:                          `{"type":"type","text":"at the caret"}`,
		`type ["Email",{"text":""}]`:                     `{"type":"type","target":"Email","text":""}`,
		`select ["Size","L"]`:                            `{"type":"select","target":"Size","text":"L"}`,
		`keypress ["Enter"]`:                             `{"type":"keypress","keys":["Enter"]}`,
		`scroll [500]`:                                   `{"type":"scroll","deltaY":500}`,
		`wait [500]`:                                     `{"type":"wait","ms":500}`,
		`wait ["text-contains:Done",900]`:                `{"type":"wait","ms":900,"check":"text-contains:Done"}`,
		`drag ["Card","Done"]`:                           `{"type":"drag","target":"Card","to":"Done"}`,
		`dialog [true]`:                                  `{"type":"dialog","accept":true}`,
		`viewport [400,700]`:                             `{"type":"viewport","width":400,"height":700}`,
		`read []`:                                        `{"type":"read"}`,
		`mock ["/api",[{"id":1}],{"status":500}]`:        `{"type":"mock","text":"[{\"id\":1}]","url":"/api","options":{"status":"500"}}`,
		`emulate [{"options":{"colorScheme":"dark"}}]`:   `{"type":"emulate","options":{"colorScheme":"dark"}}`,
		`click ["Delete",{"within":null}]`:               "within is undefined or empty",
		`click ["Delete",{"within":""}]`:                 "within is undefined or empty",
		`type ["Email",null]`:                            "text is undefined or empty",
		`click ["Delete","Quito"]`:                       "too many arguments; write it as click(target, {within, index, x, y, button, keys})",
		`click ["Delete",{"in":"Quito"}]`:                "it does not take in;",
		`click ["Delete",{"type":"navigate","url":"x"}]`: "it does not take type;",
	} {
		name, arguments, _ := strings.Cut(call, " ")
		a, err := Bind(catalog.ActionOf(name), json.RawMessage(arguments))
		got, _ := json.Marshal(a)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s gave %s, want %s", call, got, want)
		}
	}
}
