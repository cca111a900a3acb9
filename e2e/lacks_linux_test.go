package e2e

import (
	"fmt"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestResultsSayWhatTheBrowserLacks(t *testing.T) {
	t.Parallel()
	// The real browser, which is asked to record by a name that it does not know.
	const script = "#!/bin/sh\nsed -uz s/startScreenRecording/noSuchCommand/ <&3 | %q \"$@\" 3<&0\n"
	s, m := newSite(t), newMachine(t, nil)
	m.env = append(m.env, "JEV_MCP_BROWSER="+m.write("older", fmt.Sprintf(script, must(browserfind.Find(testkit.BrowserPath())))))
	state := m.write("state.json", `{"cookies": [], "origins": [], "credentials": [{"rpId": "localhost"}]}`)
	m.configure(obj{"results": "text", "recordVideo": true, "browser": obj{"storageState": state}})
	c := m.stdio(host{})
	c.call("jev_run", obj{"url": s.url}).says("left out of the storage state: 1 passkey", "Chrome 153")
	c.call("jev_stop", nil).ok().says("there is no video", "Chrome 153").lacks("videoPath")
}
