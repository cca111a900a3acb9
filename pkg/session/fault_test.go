//go:build unix

package session_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/systeminfo"

	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// processes returns the ids of the test's own browser's processes of a kind, or of all.
func (d *driver) processes(kind string) (pids []int) {
	d.t.Helper()
	root, _, _ := d.Backstage()
	info, err := devtools.Call(d.t.Context(), root, systeminfo.GetProcessInfo, cdp.Empty{})
	noError(d.t, err)
	for _, p := range info.ProcessInfo {
		if p.ID > 1 && (kind == "" || p.Type == kind) {
			pids = append(pids, int(p.ID))
		}
	}
	return pids
}

func (d *driver) kill(kind string) {
	d.t.Helper()
	for _, pid := range d.processes(kind) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // A spare renderer may just have gone.
	}
}

func (d *driver) closeTab() {
	_, tab, _ := d.Backstage()
	devtools.Post(tab, cdppage.Close, cdp.Empty{})
}

// running does not count a process that has ended and awaits its parent.
func running(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

const faultPage = `<h1>Home</h1><script>document.cookie = "k=1"</script>
	<button onclick="log('ok')">Fine</button>
	<button onclick="log('spin'); for (;;);">Spin</button>
	<button onclick="log('respin'); setInterval(() => { for (;;); })">Respin</button>
	<button onclick="log('hold'); const x = new XMLHttpRequest(); x.open('GET', '/hold', false); x.send()">Hold</button>
	<a href="/hold">Silent</a> <a href="/spinning">Spinning</a> <a href="/framing">Framing</a>`

// faulty is a session on faultPage. held tells of each request to /hold, which is never answered.
type faulty struct {
	*driver
	held chan bool
}

func startFaulty(t *testing.T, opts session.Options) faulty {
	t.Helper()
	home := serve(t, map[string]string{
		"/": faultPage, "/spinning": `<p>Stuck<script>for (;;);</script>`, "/cookie": `<script>log(document.cookie)</script>`,
		"/framing": `<h1>Outer</h1><iframe src="CROSS/spinning"></iframe>`,
	})
	f := faulty{start(t, opts), make(chan bool, 10)}
	f.site = home
	home.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
		f.held <- true
		<-r.Context().Done()
	})
	f.open(home.URL)
	return f
}

// during does fault while a click on target waits for /hold.
func (f faulty) during(target string, fault func()) *run.BatchResult {
	f.t.Helper()
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		select {
		case <-f.held:
			fault()
		case <-time.After(time.Minute):
		}
	})
	return f.try(`{"type":"click","target":%q}`, target)
}

// recovers checks that the next call works, with the cookies kept and nothing done twice.
func (f faulty) recovers(logged ...string) {
	f.t.Helper()
	f.do(`{"type":"navigate","url":%q},{"type":"navigate","url":%q},{"type":"click","target":"Fine"}`, f.site.URL+"/cookie", f.site.URL)
	f.wantLog(append(logged, "k=1", "ok")...)
	same(f.t, "tabs", len(f.State().Tabs), 1)
}

// These wait out a time limit, so they run side by side on any number of cores.
func TestHangs(t *testing.T) {
	t.Parallel()
	var wg sync.WaitGroup
	defer wg.Wait()
	for name, test := range map[string]func(*testing.T, faulty){
		"endless handler": func(t *testing.T, f faulty) {
			result := f.try(`{"type":"click","target":"Spin"}`)
			has(t, result.Stopped, "may have taken effect")
			has(t, result.Failure, "timeout", "did not answer")
			f.recovers("spin")
		},
		"endless timer": func(t *testing.T, f faulty) {
			has(t, f.try(`{"type":"click","target":"Respin"},{"type":"wait","ms":100}`).Failure, "timeout", "its tab was closed")
			f.recovers("respin")
		},
		"endless load": func(t *testing.T, f faulty) {
			has(t, f.try(`{"type":"click","target":"Spinning"}`).Failure, "timeout")
			f.recovers()
		},
		"endless frame": func(t *testing.T, f faulty) {
			has(t, f.click("Framing").Page.Text, "Outer")
			has(t, f.look().Notes, "is unread")
			f.recovers()
		},
		"blocking request": func(t *testing.T, f faulty) {
			has(t, f.try(`{"type":"click","target":"Hold"}`).Failure, "timeout")
			f.recovers("hold")
		},
		"silent server behind a link": func(t *testing.T, f faulty) {
			has(t, f.try(`{"type":"click","target":"Silent"}`).Failure, "timeout", "server did not answer")
			f.recovers()
			same(t, "requests", len(f.held), 1)
		},
		"silent server": func(t *testing.T, f faulty) {
			has(t, f.try(`{"type":"navigate","url":%q}`, f.site.URL+"/hold").Failure, "timeout", "/hold did not answer")
			has(t, f.look().Text(), "Home")
			f.recovers()
		},
		"frozen browser": func(t *testing.T, f faulty) {
			pid := f.processes("browser")[0]
			noError(t, syscall.Kill(pid, syscall.SIGSTOP))
			has(t, f.try(`{"type":"click","target":"Fine"}`).Failure, "cookies are gone")
			noError(t, f.Close())
			same(t, "running", running(pid), false)
		},
	} {
		wg.Go(func() { t.Run(name, func(t *testing.T) { test(t, startFaulty(t, session.Options{})) }) })
	}
}

func TestLostTabOrBrowser(t *testing.T) {
	t.Parallel()
	eachBuild(t, func(t *testing.T, path string) {
		f := startFaulty(t, session.Options{Browser: session.BrowserOptions{Path: path}, VideoDir: t.TempDir()})

		result := f.during("Hold", func() { f.kill("renderer") })
		has(t, result.Stopped, "may have taken effect")
		has(t, result.Failure, "crashed")
		f.recovers("hold")

		// Between calls: the loss is told, and an action meant for the old page goes nowhere.
		for told, fault := range map[string]func(){"crashed": func() { f.kill("renderer") }, "closed": f.closeTab} {
			fine := f.control("Fine").ID
			fault()
			until(t, "the tab to be lost", f.TabLost)
			if _, err := f.Act(t.Context(), action.Action{Type: action.Click, Target: fine}); !errors.Is(err, action.ErrStale) {
				t.Errorf("a click after the tab %s: %v", told, err)
			}
			has(t, f.look().Events, told)
			absent, _ := verify.Parse("text-absent:Fine")
			has(t, verify.Evaluate(t.Context(), absent, f.look(), nil), "false", "the page is blank")
			f.recovers()
		}

		has(t, asJSON(t, f.during("Silent", f.closeTab)), "tab was closed")
		f.recovers()

		_, _, profile := f.Backstage()
		result = f.during("Hold", func() { f.kill("browser") })
		has(t, result.Stopped, "may have taken effect")
		has(t, result.Failure, "cookies are gone")
		same(t, "lost", errors.Is(f.Err(), action.ErrLost), true)
		noError(t, f.Close())
		_, err := os.Stat(profile)
		same(t, "the profile is gone", os.IsNotExist(err), true)
	})
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	f := startFaulty(t, session.Options{})
	for plan, logged := range map[string][]string{
		`{"type":"click","target":"Silent"}`:                  nil,
		`{"type":"click","target":"Hold"}`:                    {"hold"},
		`{"type":"navigate","url":"` + f.site.URL + `/hold"}`: nil,
	} {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-f.held
			cancel()
		}()
		result, err := run.Do(ctx, f.Session, nil, taskOf(t, plan+`,{"type":"click","target":"Fine"}`), run.Options{})
		noError(t, err)
		wantStatus(t, result, run.Interrupted)
		same(t, "category", result.Failure.Category, "cancelled")
		has(t, result.Message, "may have taken effect")
		f.recovers(logged...)
	}

	// Ever later, until a run gets through: wherever the cut falls, no click lands twice.
	task := taskOf(t, `{"type":"click","target":"Fine"}`)
	task.URL = f.site.URL
	for delay, through := time.Millisecond, false; !through; delay += delay / 3 {
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		result, err := run.Do(ctx, f.Session, nil, task, run.Options{})
		cancel()
		noError(t, err)
		through = result.Status == run.DoneUnverified
		f.open(f.site.URL)
		if clicks := len(f.site.take()); clicks > 1 || clicks == 1 && result.Executed == 0 && !strings.Contains(result.Message, "may have taken effect") {
			t.Errorf("after %v: %d clicks, and the run says: %s", delay, clicks, result.Message)
		}
	}
	f.recovers()

	has(t, f.during("Hold", func() { _ = f.Close() }).Failure, "the browser was closed")
}

func TestCancelledStartLeavesNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for delay, through := time.Millisecond, false; !through; delay *= 2 {
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		s, err := session.Open(ctx, session.Options{Browser: loopback.Browser()})
		cancel()
		if through = err == nil; through {
			noError(t, s.Close())
		} else if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("after %v: %v", delay, err)
		}
		same(t, "left behind", namesIn(t, temp), nil)
	}
}

func TestUnwritableVideoFolder(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "file")
	noError(t, os.WriteFile(file, nil, 0o600))
	f := startFaulty(t, session.Options{VideoDir: filepath.Join(file, "videos")})
	until(t, "the notice", func() bool { return strings.Contains(fmt.Sprint(f.look().Events), "video is not being recorded") })
	f.recovers()
}

func TestFloods(t *testing.T) {
	d := visit(t, `<h1>Home</h1><button onclick="log('ok')">Fine</button>
		<button onclick="for (let i = 0; i < 6000; i++) console.log(i); console.log('x'.repeat(3e6))">Console</button>
		<button onclick="for (let i = 0; i < 30; i++) window.open('about:blank')">Popups</button>
		<button onclick="for (let i = 0; i < 60; i++) document.body.append(Object.assign(document.createElement('iframe'), {srcdoc: '<p>Frame'}))">Frames</button>`)
	d.click("Console")
	entries, kept := d.Logs(0)
	same(t, "entries kept", kept, 5000)
	same(t, "size of the newest", len(entries[kept-1].Text), 2000)

	d.click("Frames")
	until(t, "the limit on frames", func() bool { return strings.Contains(fmt.Sprint(d.look().Notes), "only the first 40 frames") })
	d.open(d.site.URL)

	has(t, d.click("Popups").Notes, "the oldest in the background was closed", "closed at once, as 20 are open")
	same(t, "tabs", len(d.State().Tabs), 20)
	d.do(`{"type":"tab","index":0},{"type":"click","target":"Fine"}`)
	d.wantLog("ok")

	// With every place taken, a crashed tab is still replaced.
	d.kill("renderer")
	until(t, "the crash", d.TabLost)
	d.open(d.site.URL)
	d.click("Fine")
	d.wantLog("ok")
}
