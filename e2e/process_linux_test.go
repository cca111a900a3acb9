package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// descendants returns the ids of all processes below pid.
func descendants(pid int) (all []int) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, file := range files {
		list, _ := os.ReadFile(file)
		for field := range strings.FieldsSeq(string(list)) {
			child := must(strconv.Atoi(field))
			all = append(append(all, child), descendants(child)...)
		}
	}
	return all
}

func running(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func (c *client) browserProcesses() []int {
	c.t.Helper()
	all := descendants(c.cmd.Process.Pid)
	if len(all) == 0 {
		c.t.Fatal("the server has no browser")
	}
	return all
}

func TestNoBrowserOutlivesTheServer(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		duringCall bool
		signal     os.Signal
	}{
		"end of input":        {},
		"end of input, busy":  {duringCall: true},
		"SIGTERM, busy":       {duringCall: true, signal: syscall.SIGTERM},
		"SIGKILL, no cleanup": {signal: syscall.SIGKILL},
	} {
		t.Run(name, func(t *testing.T) {
			s, c := newSite(t), newMachine(t, nil).stdio(host{})
			c.call("jev_run", s.open("/step/0")).is("done_unverified")
			if tc.duringCall {
				c.start("jev_run", s.open("/stall"))
				await(t, s.stalled, "the request")
			}
			browser := c.browserProcesses()
			if tc.signal == nil {
				_ = c.stdin.Close()
			} else {
				_ = c.cmd.Process.Signal(tc.signal)
			}
			await(t, c.exited, "the server to exit")
			eventually(t, "the browser to exit", func() bool { return !slices.ContainsFunc(browser, running) })
			if tc.signal != syscall.SIGKILL && !c.cmd.ProcessState.Success() {
				t.Errorf("the server ended with %v", c.cmd.ProcessState)
			}
		})
	}
}

func TestVideoIsFinishedByStopAndByShutdown(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, obj{"recordVideo": true})
	c := m.stdio(host{model: picking(`"Next"`)})
	c.call("jev_run", s.walk(3)).is("verified")
	stopped := c.call("jev_stop", nil).ok()
	stopped.says(stopped.VideoPath)

	// The client vanishes in mid-call, so the reply meets a closed pipe.
	c.call("jev_run", s.walk(3)).is("verified")
	c.start("jev_run", s.open("/stall"))
	await(t, s.stalled, "the request")
	_ = c.stdout.Close()
	c.close()

	videos := must(filepath.Glob(filepath.Join(m.output, "*", "videos", "*.mp4")))
	if len(videos) != 2 || !slices.Contains(videos, stopped.VideoPath) || !c.cmd.ProcessState.Success() {
		t.Fatalf("videos = %q and the server ended with %v, want two with %q among them", videos, c.cmd.ProcessState, stopped.VideoPath)
	}
	for _, video := range videos {
		if data := string(must(os.ReadFile(video))); !strings.Contains(data, "moov") || !strings.Contains(data, "mdat") {
			t.Errorf("%s is not a finished MP4", video)
		}
	}
}

func TestKilledBrowserIsReportedAndReplaced(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	kill := func() {
		for _, pid := range c.browserProcesses() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		eventually(t, "the loss to be noticed", func() bool { return !c.call("jev_state", nil).Active })
	}
	asking := c.call("jev_run", s.walk(5)).is("needs_decision")
	kill()
	c.call("jev_state", nil).says("lost")
	c.call("jev_run", obj{"resume": asking.Resume, "choice": asking.option(`"Next"`)}).refused("lost")
	c.call("jev_actions", obj{"actions": []obj{click("Next")}}).refused("lost")
	c.call("jev_actions", obj{"actions": s.open("/step/3")["plan"]}).ok().says("new browser")

	run := c.start("jev_run", s.open("/stall"))
	await(t, s.stalled, "the request")
	kill()
	run.result().is("interrupted").says("lost")
	c.call("jev_run", s.open("/step/4")).is("done_unverified").says("new browser")
	s.saw(t, "step 0", "step 3", "step 4")
}

// The client fails a test on any line of stdout that is not a message.
func TestChattyBrowserStaysOffStdout(t *testing.T) {
	t.Parallel()
	s, m := newSite(t), newMachine(t, nil)
	wrapper := m.write("chatty browser", fmt.Sprintf("#!/bin/sh\necho Welcome\necho Warning >&2\nexec %q \"$@\"\n", must(browserfind.Find(testkit.BrowserPath()))))
	m.env = append(m.env, "JEV_MCP_BROWSER="+wrapper)
	m.configure(obj{"unknownKey": true})
	c := m.stdio(host{})
	c.call("jev_run", obj{"url": s.url + "/shop.html", "plan": []obj{click("Chatter")}}).is("done_unverified")
	c.call("jev_run", nil).refused("goal")
}

func TestWrongBrowserPathIsAnError(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	newMachine(t, nil, "JEV_MCP_BROWSER=/no/such/browser").stdio(host{}).call("jev_run", s.open("/step/0")).refused("/no/such/browser")
	s.saw(t)
}

func TestSessionsShareOneBrowserThatEndsWithTheLast(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, nil).stdio(host{})
	c.call("jev_run", in("a", s.open("/step/0")))
	browser := c.browserProcesses()[0]
	c.call("jev_run", in("b", s.open("/step/0")))
	c.call("jev_stop", in("a", nil)).ok()
	if !running(browser) {
		t.Fatal("the second session does not keep the first one's browser")
	}
	c.call("jev_actions", in("b", do(click("Next")))).ok()
	c.call("jev_stop", in("b", nil)).ok()
	eventually(t, "the browser to end", func() bool { return !slices.ContainsFunc(descendants(c.cmd.Process.Pid), running) })
}
