package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

func TestTheTextFormTakesOnlyPicturesThatAreOfUse(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/list": listPage})
	m := newMachine(t, obj{"results": "text", "imageInput": true})
	c := m.stdio(host{})
	taken := 0
	for _, call := range []struct {
		name, status string
		args         obj
		pictures     int
	}{
		{"verified", "verified", obj{"verify": []string{"text-contains:Milk"}}, 0},
		{"verified, with a picture asked for", "verified", obj{"verify": []string{"text-contains:Milk"}, "imageInput": true}, 1},
		{"unchecked", "done_unverified", obj{}, 1},
		{"unchecked, for a model that sees none", "done_unverified", obj{"imageInput": false}, 0},
	} {
		call.args["url"], call.args["plan"] = s.url+"/list", []obj{fill("Errand", "Milk"), click("Add")}
		r := c.call("jev_run", call.args).is(call.status).lacks("No image")
		taken += call.pictures
		files := must(filepath.Glob(filepath.Join(m.output, "*", "*", "*.png")))
		if len(r.images) != call.pictures || len(files) != taken {
			t.Errorf("%s: %d images and %d files so far, want %d and %d", call.name, len(r.images), len(files), call.pictures, taken)
		}
	}
	// A frame may be missing on a busy machine, but not time after time.
	for range 10 {
		s.do(c, "/list", []obj{fill("Errand", "Tea"), click("Add")}, "text-contains:Tea").is("verified")
		records := must(trace.ReadFile(c.call("jev_state", obj{}).TracePath)).Records
		last := records[len(records)-1].(*trace.Episode).FinalScreenshot
		if strings.HasSuffix(last, ".jpg") && len(must(os.ReadFile(last))) > 0 {
			return
		}
	}
	t.Error("no trace ended on a frame")
}

func TestBothFormsNameNoFrameAsAFinalScreenshot(t *testing.T) {
	t.Parallel()
	s, _ := newPages(t, map[string]string{"/ask": `<button onclick="alert('Sure?')">Ask</button>`})
	c := newMachine(t, obj{}).stdio(host{})
	// No screenshot can be taken while a dialog is open.
	r := c.call("jev_run", obj{"url": s.url + "/ask", "plan": []obj{{"type": "wait", "ms": 300}, click("Ask")}})
	records := must(trace.ReadFile(r.TracePath)).Records
	last := records[len(records)-1].(*trace.Episode).FinalScreenshot
	if last != "" {
		t.Errorf("the final screenshot is %s", last)
	}
}
