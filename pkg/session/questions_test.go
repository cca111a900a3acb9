package session_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// firstBatch is a chooser that sees only first batches. It answers with the option that
// has every part of its next pick, best with the last as its whole name, and types the text after "=".
type firstBatch struct {
	t     testing.TB
	picks []string
	asked []policy.Question
}

func optionLines(q policy.Question) (lines []string) {
	for _, o := range q.Options {
		lines = append(lines, o.ID+" "+o.Label)
	}
	return lines
}

func (p *firstBatch) Choose(_ context.Context, q policy.Question) (policy.Answer, error) {
	p.asked = append(p.asked, q)
	if len(p.asked) > len(p.picks) {
		return policy.Answer{Choice: policy.Blocked}, nil
	}
	pick, text, _ := strings.Cut(p.picks[len(p.asked)-1], "=")
	fits := func(line string) bool {
		return !slices.ContainsFunc(strings.Split(pick, "|"), func(part string) bool { return !strings.Contains(line, part) })
	}
	i := slices.IndexFunc(q.Options, func(o policy.Option) bool { return fits(o.ID+" "+o.Label) && strings.HasSuffix(pick, "|"+o.Name) })
	if i < 0 {
		i = slices.IndexFunc(optionLines(q), fits)
	}
	if i < 0 {
		p.t.Fatalf("%s is not in the first batch:\n%s\n%s", pick, q.State, strings.Join(optionLines(q), "\n"))
	}
	return policy.Answer{Choice: q.Options[i].ID, Text: &text}, nil
}

// pick runs a goal with few places in a question, and returns the question after the last pick.
func (d *driver) pick(goal string, picks ...string) policy.Question {
	d.t.Helper()
	p := &firstBatch{t: d.t, picks: picks}
	result, err := run.Do(d.t.Context(), d.Session, p, run.Task{Goal: goal}, run.Options{MaxOptions: 26})
	if err != nil || len(p.asked) != len(picks)+1 {
		d.t.Fatal(err, result.Status, result.Message, result.Failure)
	}
	return p.asked[len(picks)]
}

func repeated(n int, format string) (html string) {
	for i := range n {
		html += fmt.Sprintf(format, i)
	}
	return html
}

func TestQuestions(t *testing.T) {
	t.Parallel()
	crowd := repeated(60, `<button>Report on tea %d</button>`)
	d, show := pages(t, map[string]string{
		"search": crowd + `<form onsubmit="log('sought', q.value); return false"><input id=q aria-label=Query><button>Go</button></form>`,
		"dropdown": crowd + `<button onclick="menu.hidden = false">Owner</button><script>onkeydown = e => e.key == "Escape" && (menu.hidden = true)</script>
			<div id=menu hidden><input aria-label=Narrow><ul role=listbox><li role=option>Ann</ul></div>`,
		"note": crowd + `<button onclick="box.hidden = false">Annotate</button><div id=box hidden>` + repeated(15, `<button>Style %d</button>`) + `<textarea></textarea></div>`,
		"menu": `<script>onkeydown = () => m.hidden = true</script><style>.on::before{content:"✓"}</style><button onclick="m.hidden = false">View</button>
			<div id=m role=menu hidden><div role=menuitem onclick="className = 'on'">Wrap</div></div> <button>Owner</button>`,
		"toolbar": repeated(15, `<button onmouseenter=0 ondblclick=0>Tea tool %d</button>`) + `<button onclick="log('saved')">Keep</button>`,
		"ticks": `<div role=menuitem onclick="classList.toggle('x1')">Wrap lines</div><button>Dud</button><button onclick="document.body.className = 'dark'">Theme</button>
			<button onclick="cal.remove()">Pick</button><div id=cal><button aria-label=Monday></button></div>`,
		"late":    `<button>Dud</button><p id=out>Idle`,
		"sliders": `<input type=range aria-label=Volume oninput="log(value)">`,
		"editor": `<div id=ed aria-label=Code style="height:40px"></div><script>
			const c = ed.editContext = new EditContext({text: "old"});
			ed.onkeydown = e => (e.ctrlKey || e.metaKey) && c.updateSelection(0, c.text.length);
			c.ontextupdate = () => log(c.text)</script>`,
		"board": `<script>ondragstart = e => window.moved = e.target.textContent</script><p draggable=true>Task A<p draggable=true>Task B</p>
			<div ondragover="return false" ondrop="log(moved, 'done')" style="height:80px">Finished</div>`,
		"files": `<ul ondblclick="log(event.target.textContent)"><li>a.txt<li>b.txt</ul><a href=/late>Onward</a>`,
		"confirm": `<p>Tea <button onclick="confirm('Delete Tea?') && log('tea')">Delete</button>
			<p>Jam <button onclick="log('jam')">Delete</button>`,
	})
	try := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			show(t, name)
			test(t)
		})
	}
	try("search", func(t *testing.T) {
		has(t, optionLines(d.pick("Look around")), "TYPE_TEXT")
		q := d.pick("Query for a report on tea", "TYPE_TEXT|Query=oolong", "PRESS_ENTER")
		has(t, optionLines(q), `button "Go"`)
		d.wantLog("sought oolong")
	})
	try("dropdown", func(t *testing.T) {
		has(t, optionLines(d.pick("Set the owner of the report on tea", `"Owner"`)), `type into textbox "Narrow"`, `option "Ann"`)
		q := d.pick("Close it", "PRESS_ESCAPE")
		lacks(t, optionLines(q), "Narrow", "PRESS_ESCAPE")
	})
	try("note", func(t *testing.T) {
		has(t, optionLines(d.pick("Annotate it", `"Annotate"`)), "TYPE_TEXT")
	})
	try("menu", func(t *testing.T) {
		has(t, d.pick("Wrap it", `"View"`, `"Wrap"`, "PRESS_ESCAPE").State+"\n", `new text "Wrap";`, "it now reads \"✓Wrap\"\n", "PRESS_ESCAPE → lines of text removed")
	})
	try("toolbar", func(t *testing.T) {
		d.pick("Use a tea tool", `CLICK|"Keep"`)
		d.wantLog("saved")
	})
	try("ticks", func(t *testing.T) {
		has(t, d.pick("Try them", `"Wrap lines"`, `"Dud"`, `"Pick"`, `"Wrap lines"`, `"Theme"`).State,
			`"Wrap lines" → its look changed: it gained "x1"`, `"Dud" → nothing changed`, `"Pick" → controls removed: 1`,
			`it lost "x1"`, `"Theme" → no text or control changed, though the page's markup did`)
	})
	try("late", func(t *testing.T) {
		r, _ := run.New(d.Session, run.Task{Goal: "Await the output"}, run.Options{})
		answer := func(choice, meanwhile string) string {
			if _, err := d.InWorld(t.Context(), fmt.Sprintf("out.textContent = %q", meanwhile)); err != nil {
				t.Fatal(err)
			}
			if err := r.Resume(run.Reply{Choice: choice}); err != nil {
				t.Fatal(err)
			}
			return r.Drive(t.Context(), nil, nil).Question.Prompt
		}
		dud := r.Drive(t.Context(), nil, nil).Question.Options[0].ID
		has(t, answer("WAIT", "First"), `WAIT → new text "First"`)
		has(t, answer(dud, "First"), `"Dud" → nothing changed`)
		has(t, answer("", "Second"), `"Dud" → after a while: new text "Second"`)
	})
	try("sliders", func(*testing.T) {
		d.pick("Set the volume", "TYPE_TEXT|slider=70")
		d.wantLog("70")
	})
	try("editor", func(*testing.T) {
		d.pick("Write code", "TYPE_TEXT|Code=new")
		d.wantLog("new")
	})
	try("board", func(t *testing.T) {
		has(t, d.pick("Finish task B", "DRAG|Task A", "CANCEL_DRAG", "DRAG|Task B", "DROP|Finished").State, `DRAG text "Task B" to "Finished"`)
		d.wantLog("Task B done")
	})
	try("files", func(t *testing.T) {
		has(t, d.pick("Open b.txt", "DOUBLE_CLICK|b.txt", "Onward", "BACK").State, "/files\n")
		d.wantLog("b.txt")
	})
	try("confirm", func(t *testing.T) {
		p := &firstBatch{t: t, picks: []string{"Delete|Tea", "DIALOG_ACCEPT", "Delete|Jam"}}
		r, _ := run.New(d.Session, run.Task{Goal: "Remove both"}, run.Options{})
		has(t, r.Drive(t.Context(), p, nil).Message, "Stopped before", "Tea")
		if err := r.Resume(run.Reply{Approve: true}); err != nil {
			t.Fatal(err)
		}
		has(t, r.Drive(t.Context(), p, nil).Message, "Stopped before", "Jam")
		d.wantLog("tea")
	})
}

func TestChooserTypesIntoMonaco(t *testing.T) {
	t.Parallel()
	const code = "function f() {\n  return <b>(1);\n}"
	scripts := testkit.Serve(t, testkit.NodeModule(t, "monaco-editor")) + "/min/vs"
	page := `<div id=box style="height:200px"></div><button onclick="log(JSON.stringify(editor.getValue()))">Keep</button><script src=%[1]s/loader.js></script><script>
		require.config({paths: {vs: %[1]q}});
		require(["vs/editor/editor.main"], () => window.editor = monaco.editor.create(box, {value: "let old\\nlet older", editContext: %v}))</script>`
	d, show := pages(t, map[string]string{"edit context": fmt.Sprintf(page, scripts, true), "text area": fmt.Sprintf(page, scripts, false)})
	for _, name := range []string{"edit context", "text area"} {
		t.Run(name, func(t *testing.T) {
			show(t, name)
			d.do(`{"type":"wait","check":"text-contains:let older","ms":30000}`)
			d.pick("Write code", "TYPE_TEXT|Editor content="+code, `"Keep"`)
			d.wantLog(strconv.Quote(code))
			has(t, outlineOf(d.look()), code)
		})
	}
}
