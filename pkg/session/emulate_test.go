package session_test

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

const beliefs = `<script>
const is = (query) => matchMedia("(" + query + ")").matches;
function beliefs() {
	return [devicePixelRatio, /iPhone/.test(navigator.userAgent), is("hover: hover"), is("prefers-color-scheme: dark"),
		is("prefers-reduced-motion: reduce"), navigator.language, (1234.5).toLocaleString(), new Date(0).getTimezoneOffset(), navigator.onLine].join(" ")
}</script>`

func TestEmulateLastsForTheSessionAndResets(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{
			"/":       beliefs + `<meta name=viewport content="width=device-width"><a href=/ target=_blank>Again</a><div style="height:2000px"></div><button onclick="log('tapped')">Far</button>`,
			"/framed": `<iframe src=CROSS/frame></iframe>`, "/frame": beliefs + `<button onclick="log(beliefs().split(' ').slice(3).join(' '))">Tell</button>`,
		})
		home.HandleFunc("/language", func(w http.ResponseWriter, r *http.Request) { writePage(w, r.Header.Get("Accept-Language")) })
		d, other := enter(t, b, home, session.Options{DevOrigins: ownOrigins}), enter(t, b, home, session.Options{DevOrigins: ownOrigins})
		plain := d.eval("innerWidth + ' ' + beliefs()")
		d.do(`{"type":"emulate","options":{"colorScheme":"dark"}}`)
		has(t, d.eval("beliefs()"), "1 false true true false")
		d.do(`{"type":"emulate","options":{"device":"iphone 15","reducedMotion":"true","locale":"de_DE","timezone":"asia/tokyo"}}`)
		const phone = `"393 3 true false true true de-DE 1.234,5 -540 true"`
		same(t, "at once", d.eval("innerWidth + ' ' + beliefs()"), phone)
		has(t, d.fetched(`"/language"`), "de-DE")
		d.click("Far", "Again")
		d.wantLog("tapped")
		same(t, "in a new tab", d.eval("innerWidth + ' ' + beliefs()"), phone)
		same(t, "in another session", other.eval("innerWidth + ' ' + beliefs()"), plain)
		d.open(home.URL + "/framed")
		d.click("Tell")
		d.wantLog("true true de-DE 1.234,5 -540 true")

		for options, want := range map[string]string{
			`"timezone":"Mars/Base"`: "not a time zone", `"device":"toaster"`: "iPhone 15", `"locale":"??"`: "not a locale",
			`"geolocation":"north"`: "latitude,longitude", `"permissions":"all"`: "notifications",
		} {
			has(t, d.try(`{"type":"emulate","options":{"colorScheme":"light",%s}}`, options).Stopped, want)
		}
		d.open(home.URL)
		same(t, "after refusals", d.eval("innerWidth + ' ' + beliefs()"), phone)
		has(t, d.do(`{"type":"emulate","options":{"device":"Pixel 9"}}`).Notes, "the device is Pixel 5")

		const where = `new Promise(done => navigator.geolocation.getCurrentPosition(p => done([p.coords.latitude, p.coords.longitude]), e => done(e.code)))`
		const granted = `Promise.all(["notifications", "camera", "geolocation"].map(async name => (await navigator.permissions.query({name})).state == "granted"))`
		d.do(`{"type":"emulate","options":{"geolocation":"-0.18, -78.47","permissions":"notifications,camera","network":"slow"}}`)
		same(t, "the place", d.eval(where), "[-0.18,-78.47]")
		same(t, "permissions", d.eval(granted), "[true,true,true]")
		same(t, "a slow network", d.eval(`const t = Date.now(); await fetch("/slow"); Date.now() - t > 500`), "true")
		d.do(`{"type":"emulate","options":{"network":"offline"}}`)
		has(t, d.do(`{"type":"evaluate","text":"fetch('/slow').catch(() => navigator.onLine)"}`).Receipts, "the browser is offline")
		same(t, "onLine", d.eval("navigator.onLine"), "false")

		d.do(`{"type":"emulate"}`)
		d.open(home.URL)
		same(t, "after a reset", d.eval("innerWidth + ' ' + beliefs()"), plain)
		same(t, "permissions after a reset", d.eval(granted), "[false,false,false]")
	})
}

func TestTheClipboardWorksOnlyOnOwnOrigins(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		home := serve(t, map[string]string{"/": `<button onclick="navigator.clipboard.writeText('code 7')">Copy</button><input aria-label=Code>
			<button onclick="navigator.permissions.query({name: 'clipboard-read'}).then(p => log(p.state == 'granted'))">May</button>`})
		d := enter(t, b, home, session.Options{DevOrigins: ownOrigins})
		d.click("Copy", "May")
		same(t, "the clipboard", d.eval("navigator.clipboard.readText()"), `"code 7"`)
		d.do(`{"type":"keypress","target":"Code","keys":["Control","v"]}`)
		wantStatus(t, d.check("field:Code=code 7"), run.Verified)
		d.do(`{"type":"emulate","options":{"permissions":"clipboard-read"}}`)
		d.open(home.cross())
		d.click("May")
		d.wantLog("true", "false")
	})
}

func TestScreenshotsOfATargetAndOfTheWholePage(t *testing.T) {
	t.Parallel()
	eachBrowser(t, func(t *testing.T, b *session.Browser) {
		const green, red = "background:#00c000;border:0;color:#00c000;", "background:#ff0000;"
		home := serve(t, map[string]string{
			"/": `<meta name=viewport content="width=device-width"><body style="margin:0;` + red + `"><button style="` + green + `width:200px;height:100px;display:block">Near</button>
				<div style="height:1500px"></div><div id=tall style="` + green + `width:300px;height:900px;margin-left:40px">Tall</div>
				<iframe src=CROSS/frame style="display:block;border:0;margin-left:30px;height:200px"></iframe><p hidden>Gone`,
			"/frame":   `<body style="margin:20px;` + red + `"><div id=inner style="` + green + `width:120px;height:60px">Inner</div>`,
			"/endless": `<div style="height:50000px">Long</div>`,
		})
		d := enter(t, b, home, session.Options{VideoDir: t.TempDir(), ShowCursor: true, ShowClicks: true})
		// take returns a picture's size, and how many of its pixels are green.
		take := func(step string) (found [3]int) {
			t.Helper()
			var shot []byte
			opts := run.Options{AskedScreenshotsOnly: true, SaveScreenshot: func(label string, png []byte) (string, error) {
				shot = png
				return filepath.Join("pictures", label), nil
			}}
			_, result := d.pursue(nil, taskOf(t, step), opts)
			wantStatus(t, result, run.DoneUnverified)
			picture, err := png.Decode(bytes.NewReader(shot))
			noError(t, err)
			found[0], found[1] = picture.Bounds().Dx(), picture.Bounds().Dy()
			// Unlike At, RGBA64At does not allocate for each pixel.
			pixels := picture.(image.RGBA64Image)
			for i := range found[0] * found[1] {
				pixel := pixels.RGBA64At(i%found[0], i/found[0])
				if pixel.R>>8 < 8 && pixel.G>>8 > 184 {
					found[2]++
				}
			}
			return found
		}
		same(t, "the view, with no marks", take(`{"type":"click","target":"Near"},{"type":"screenshot"}`), [3]int{1280, 720, 200 * 100})
		same(t, "a button", take(`{"type":"screenshot","target":"Near"}`), [3]int{200, 100, 200 * 100})
		same(t, "more than the view", take(`{"type":"screenshot","target":"css:#tall"}`), [3]int{300, 900, 300 * 900})
		same(t, "in another site's frame", take(`{"type":"screenshot","target":"css:#inner"}`), [3]int{120, 60, 120 * 60})
		same(t, "the page", take(`{"type":"screenshot","options":{"fullPage":"true"}}`), [3]int{1280, 2700, 200*100 + 300*900 + 120*60})
		same(t, "a phone", take(`{"type":"emulate","options":{"device":"iPhone 15"}},{"type":"scroll","deltaY":-5000},{"type":"screenshot"}`), [3]int{393, 659, 200 * 100})
		has(t, d.try(`{"type":"screenshot","target":"css:p"}`).Stopped, "it is not drawn")
		d.do(`{"type":"emulate"},{"type":"viewport","width":400,"height":300}`)
		d.open(home.URL + "/endless")
		has(t, d.act(action.Action{Type: action.Screenshot, Options: map[string]string{"fullPage": "true"}}).Notes, "at most 4000 by 16000")
	})
}
