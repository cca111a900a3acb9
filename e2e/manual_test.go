package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/kballard/go-shellquote"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// TestManual follows the README and each guide from top to bottom, as a new user would.
// The words after a code block's language, which Markdown does not show, say what the block is:
//
//	json call TOOL STATUS   a tool's arguments, and the status that the call must have, if it has one
//	sh exit CODE            commands, and the code that they must exit with
//	text result             all that the call or the commands before it gave
//	json settings           the settings file
//	json host               the host's entry for the server; until a page has one, the README's is used
//	diff edit NAME          a change to a source file of the page's app
//	LANGUAGE untested       what cannot run here, such as `make test`
//
// Comments after a call or commands say what else must happen, one thing each. With none, nothing else may.
//
//	<!-- server: POST /path FORM -->   the app's server got this write
//	<!-- jev: ACTION NAME [VALUE] -->  Jev was asked, and its stand-in picked this
//
// The flag -update rewrites the results. It leaves the statuses, codes and comments, so a broken example still fails.
func TestManual(t *testing.T) {
	t.Parallel()
	readme := filepath.Join(testkit.Root(), "README.md")
	blocks := readPage(readme).blocks
	entry := slices.IndexFunc(blocks, func(b *pageBlock) bool { return b.kind == "host" })
	guides := must(filepath.Glob(filepath.Join(testkit.Root(), "docs", "guides", "*.md")))
	if entry < 0 || len(guides) == 0 {
		t.Fatal("the README has no host's entry, or there are no guides")
	}
	for _, path := range append(guides, readme) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".md"), func(t *testing.T) {
			t.Parallel()
			page := readPage(path)
			f := newFollower(t, page)
			f.connect(blocks[entry].body)
			for _, e := range page.examples(t) {
				t.Logf("%s:%d: %s", filepath.Base(path), e.line, e.kind)
				f.follow(e)
			}
			if !*update || t.Failed() {
				return
			}
			err := page.save()
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// varying has what differs from run to run, as each pattern's group, and the sample that the manual prints in its place.
var varying = []struct {
	pattern *regexp.Regexp
	sample  string
}{
	{regexp.MustCompile(`untrusted-(\w+)>`), "vmhdxryz"},
	{regexp.MustCompile(`resume: (\w+)`), "bpds3ayndwqa"},
	{regexp.MustCompile(`/(\d{13}-[0-9a-f]{8})/`), "1798548626929-6692db39"},
	{regexp.MustCompile(`plan-([0-9a-f]{8})\.json`), "447e6c80"},
}

// These depend on the machine's speed. The manual prints no times, and not the lines that only a busy machine adds.
// It does print ids, but they are not compared: a page that is read before it has loaded numbers the rest later.
var (
	milliseconds = regexp.MustCompile(`\b\d+( ?ms)\b`)
	slowLine     = regexp.MustCompile(`(?m)^(slow request,|Note: the page was still busy) .*\n`)
	printedID    = regexp.MustCompile(`\[e\d+\b`)
)

func withoutIDs(text string) string {
	return printedID.ReplaceAllString(text, "[e")
}

// follower is a user who follows one page, with a machine, an app and a stand-in for Jev.
type follower struct {
	*machine
	app    *exampleApp
	server *client
	// fixed has pairs of what the manual prints and what that is on this machine.
	fixed [][2]string
	// latest has what each sample of varying last stood for.
	latest map[string]string
	picks  chan string
	writes []string
}

func newFollower(t *testing.T, page *manualPage) *follower {
	address := regexp.MustCompile(`localhost:\d+`).FindString(page.text)
	start, known := exampleApps[address]
	if !known {
		t.Fatalf("no app is at the page's first address, %q", address)
	}
	f := &follower{app: start(t), latest: map[string]string{}, picks: make(chan string, 60)}
	jev := testkit.SystemOneServer(f.pick)
	t.Cleanup(jev.Close)
	path := filepath.Dir(testkit.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	f.machine = newMachine(t, nil, "PATH="+path, "TYPESAFE_BASE_URL="+jev.URL)
	f.fixed = [][2]string{
		{address, strings.TrimPrefix(f.app.url, "http://")},
		{"/absolute/path/to/jev-mcp", testkit.Binary(t)},
		{"/home/me/.cache/jev-mcp", f.output},
		{"/home/me", f.home},
		{"your-typesafe-key", testkit.ModelKey},
	}
	return f
}

func (f *follower) follow(e *example) {
	for _, pick := range e.picks {
		f.picks <- pick
	}
	body := f.actual(e.body)
	var output string
	switch {
	case e.kind == "call" && len(e.args) > 0:
		status := strings.Join(e.args[1:], " ")
		output = f.server.call(e.args[0], readJSON[obj](f.t, []byte(body))).is(status).text
	case e.kind == "exit" && len(e.args) == 1:
		output = f.shell(body, e.args[0])
	case e.kind == "settings":
		f.configure(readJSON[obj](f.t, []byte(body)))
	case e.kind == "host":
		f.server.close()
		f.connect(e.body)
	case e.kind == "edit" && len(e.args) == 1:
		f.app.edit(f.t, e.args[0], body)
	case e.kind != "untested":
		f.t.Fatalf("the block at line %d does not say what it is; see TestManual", e.line)
	}
	f.compare(e, f.printed(output))
	f.writes = append(f.writes, e.writes...)
	f.app.saw(f.t, f.writes...)
	if len(f.picks) > 0 {
		f.t.Fatalf("Jev was never asked for the pick %s", <-f.picks)
	}
}

func (f *follower) compare(e *example, got string) {
	switch {
	case e.result == nil && got != "":
		f.t.Errorf("line %d has no result, and gave:\n%s", e.line, got)
	case e.result == nil:
	case *update:
		e.result.body = got
	case withoutIDs(e.result.body) != withoutIDs(got):
		diff := udiff.Unified("the manual", "the product", e.result.body, got)
		f.t.Errorf("the result at line %d has changed; if that is meant, run with -update:\n%s", e.result.line, diff)
	}
}

// connect starts the server from a host's entry.
func (f *follower) connect(entry string) {
	type server struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	jev := readJSON[struct{ MCPServers map[string]server }](f.t, []byte(f.actual(entry))).MCPServers["jev"]
	cmd := f.command(jev.Command, jev.Args...)
	for name, value := range jev.Env {
		cmd.Env = append(slices.Clip(cmd.Env), name+"="+value)
	}
	f.server = connect(f.t, cmd, host{})
}

func (f *follower) shell(commands, wantCode string) string {
	cmd := f.command("sh", "-ec", commands)
	output, err := cmd.CombinedOutput()
	_, exited := errors.AsType[*exec.ExitError](err)
	if err != nil && !exited {
		f.t.Fatal(err)
	}
	code := fmt.Sprint(cmd.ProcessState.ExitCode())
	if code != wantCode {
		f.t.Fatalf("the exit code is %s, want %s:\n%s", code, wantCode, output)
	}
	return string(output)
}

// pick answers a question to Jev with the example's next pick.
func (f *follower) pick(question testkit.ModelRequest) testkit.ModelReply {
	select {
	case pick := <-f.picks:
		words := must(shellquote.Split(pick))
		reply := testkit.ModelReply{Choice: question.Find(words[:2]...)}
		if len(words) > 2 {
			reply.Value = question.FindValue(words[2:]...)
		}
		return reply
	default:
		f.t.Errorf("Jev was asked more than the page says:\n%s", question.State)
		return testkit.ModelReply{Choice: "BLOCKED"}
	}
}

// actual turns the manual's text into what it is on this machine.
func (f *follower) actual(text string) string {
	for _, pair := range f.fixed {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	for sample, value := range f.latest {
		text = strings.ReplaceAll(text, sample, value)
	}
	return text
}

// printed turns an output into what the manual prints.
func (f *follower) printed(output string) string {
	if output == "" {
		return ""
	}
	for _, pair := range f.fixed {
		output = strings.ReplaceAll(output, pair[1], pair[0])
	}
	for _, v := range varying {
		output = v.pattern.ReplaceAllStringFunc(output, func(match string) string {
			value := v.pattern.FindStringSubmatch(match)[1]
			f.latest[v.sample] = value
			return strings.Replace(match, value, v.sample, 1)
		})
	}
	output = milliseconds.ReplaceAllString(output, "…$1")
	output = slowLine.ReplaceAllString(output, "")
	return strings.TrimSuffix(output, "\n") + "\n"
}
