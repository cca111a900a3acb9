package session_test

import (
	"bytes"
	"image/png"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func TestScreenshotShowsThePageAsItIsNow(t *testing.T) {
	const flip = `<button onclick="document.body.classList.toggle('on')">Flip</button><style>.on { background: lime }</style>`
	home := serve(t, map[string]string{
		"/":     flip + `<a href=/dark>Here</a> <a href=/dark target=_blank>Beside</a>`,
		"/dark": `<body style="background:black"><a href=/>Home</a> <button onclick="window.close()">Close</button>`,
	})
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		for _, videoDir := range []string{"", t.TempDir()} {
			d := enter(t, b, home, session.Options{VideoDir: videoDir})
			shows := func(when, colour string, width int) {
				t.Helper()
				shot, err := d.Screenshot(t.Context())
				noError(t, err)
				size, err := png.DecodeConfig(bytes.NewReader(shot))
				noError(t, err)
				same(t, when, []any{shade(t, shot, 300, 300), size.Width}, []any{colour, width})
			}
			shows("at first", "white", 1280)
			shows("with nothing new to draw", "white", 1280)
			for _, step := range [][2]string{
				{"Flip", "green"},
				{"Flip", "white"},
				{"Here", "black"},
				{"Home", "white"},
				{"Flip", "green"},
				{"Beside", "black"},
				{"Close", "green"},
			} {
				d.click(step[0])
				shows("after "+step[0], step[1], 1280)
			}
			d.do(`{"type":"viewport","width":375,"height":667}`)
			shows("on a phone", "green", 375)
			d.click("Beside")
			d.do(`{"type":"tab","index":0},{"type":"click","target":"Flip"}`)
			shows("back on the first tab", "white", 375)
			enter(t, b, home, session.Options{})
			d.click("Flip")
			shows("behind another session", "green", 375)
		}
	})
}
