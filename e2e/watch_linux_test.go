package e2e

import (
	"syscall"
	"testing"
)

func TestTheViewerSaysWhatIsGone(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), newMachine(t, byDefault()).stdio(host{})
	killBrowser := func() {
		for _, pid := range c.browserProcesses() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	c.call("jev_run", s.walk(5)).is("needs_decision")
	o := c.watch()
	o.Sees(".waiting", "What is the next step?")
	killBrowser()
	o.Sees("#screen", "gone", "The browser was lost")
	o.Holds(`document.querySelector(".waiting") == null`)

	c.call("jev_actions", do(obj{"type": "navigate", "url": s.url + "/step/3"}, paint("green"))).ok()
	showsColour(o, "green")
	o.Sees("#screen", "idle")
	o.Sees("#earlier", "Stopped at a question", "Click Next")

	_ = c.cmd.Process.Kill()
	o.Sees("#screen", "gone", "The server does not answer")
}
