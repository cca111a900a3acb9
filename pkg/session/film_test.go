package session_test

import (
	"bytes"
	"image/jpeg"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func TestTheLastFrameIsNeverOneFromBeforeTheLastAction(t *testing.T) {
	t.Parallel()
	d := visit(t, `<button onclick="document.body.style.background = 'lime'">Paint</button>`)
	stop := d.Film()
	until(t, "a first frame", func() bool { return (<-d.LastFrame()).JPEG != nil })
	d.click("Paint")
	frames := d.LastFrame()
	stop() // As a run does that will wait no longer.
	for frame := range frames {
		same(t, "the page", shade(t, frame.JPEG, 400, 400), "green")
	}
}

func TestAFrameMarksItsActionsTarget(t *testing.T) {
	t.Parallel()
	const style = `<style>button { width: 120px; height: 60px; border: 0; background: lime; color: lime }</style>`
	home := serve(t, map[string]string{
		"/": style + `<p style="margin-left: 500px"><button>Near</button></p><iframe src="CROSS/inner" style="margin: 100px 300px"></iframe>
			<div style="height: 3000px"></div><button style="margin-left: 40px">Far</button><div style="height: 3000px"></div><iframe src="CROSS/last"></iframe>`,
		"/last":  style + `<button style="margin: 40px">Last</button>`,
		"/inner": style + `<button style="margin: 40px">Framed</button>`,
	})
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		d := enter(t, b, home, session.Options{VideoDir: t.TempDir()})
		click := func(name string) <-chan action.Frame {
			return d.act(action.Action{Type: action.Click, Target: d.control(name).ID}).Frame
		}
		if click("Near") != nil {
			t.Error("an action has a frame, though nobody films")
		}
		defer d.Film()()
		for _, name := range []string{"Near", "Framed", "Far", "Last"} {
			// A busy machine may draw no frame in time, and then there is none.
			var frame action.Frame
			until(t, "a frame of "+name, func() bool {
				frame = <-click(name)
				return frame.JPEG != nil
			})
			size, err := jpeg.DecodeConfig(bytes.NewReader(frame.JPEG))
			noError(t, err)
			left, top := int(frame.Target[0]*float64(size.Width)), int(frame.Target[1]*float64(size.Height))
			right, bottom := left+int(frame.Target[2]*float64(size.Width)), top+int(frame.Target[3]*float64(size.Height))
			at := func(x, y int) string { return shade(t, frame.JPEG, x, y) }
			same(t, "the corners of "+name, []string{at(left-9, top-9), at(left+9, top+9), at(right-9, bottom-9), at(right+9, bottom+9)},
				[]string{"white", "green", "green", "white"})
		}
	})
}
