package session_test

import (
	"bufio"
	"bytes"
	"context"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

func output(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), name, args...).Output()
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return out
}

// shade names the colour of a picture's pixel, allowing for compression.
func shade(t *testing.T, picture []byte, x, y int) string {
	t.Helper()
	img, _, err := image.Decode(bytes.NewReader(picture))
	if err != nil {
		t.Fatal(err)
	}
	r, g, b, _ := img.At(x, y).RGBA()
	return map[[3]bool]string{{true, true, true}: "white", {false, true, false}: "green", {}: "black"}[[3]bool{r > 0x8000, g > 0x8000, b > 0x8000}]
}

const paintPage = `<body style="margin:0"><button style="position:fixed;left:300px;top:200px;width:200px;height:100px;background:#fff;text-align:left"
onclick="document.body.style.background = 'lime'; log(event.target.localName, document.body.children.length)">Paint</button>`

func TestVideoShowsThePageAndThePointer(t *testing.T) {
	d := start(t, session.Options{VideoDir: t.TempDir(), ShowCursor: true, ShowClicks: true})
	d.site = serve(t, map[string]string{"/": paintPage})
	d.open(d.site.URL)
	before := d.look()
	// The second click lands where the first one's marks are.
	d.click("Paint", "Paint")
	d.wantLog("button 1", "button 1")
	after := d.look()
	same(t, "what a chooser sees", []any{describe(after), after.Text()}, []any{describe(before), before.Text()})
	d.do(`{"type":"wait","ms":1500}`) // Footage of the end state.
	if err := d.Close(); err != nil {
		t.Fatal(err)
	}
	videos := d.Videos()
	if len(videos) != 1 {
		t.Fatalf("videos: %q", videos)
	}
	has(t, string(output(t, "ffprobe", "-v", "error", "-show_entries", "stream=codec_type,width,height:format=format_name", "-of", "csv", videos[0])), "video,1280,720", "mp4")
	last := t.TempDir() + "/last.png"
	output(t, "ffmpeg", "-v", "error", "-i", videos[0], "-update", "1", last)
	frame, err := os.ReadFile(last)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "page, button and cursor", []string{shade(t, frame, 50, 50), shade(t, frame, 480, 220), shade(t, frame, 403, 259)}, []string{"green", "white", "black"})
}

func TestVideoPausesWhileNobodyUsesThePage(t *testing.T) {
	t.Parallel()
	d := start(t, session.Options{VideoDir: t.TempDir()})
	d.site = serve(t, map[string]string{"/": paintPage + `<p id=clock></p><script>
setInterval(() => clock.textContent = Date.now(), 50); setTimeout(log, 5000, "left alone")</script>`})
	d.open(d.site.URL)
	until(t, "the page's own timer", func() bool { return len(d.site.take()) > 0 })
	d.do(`{"type":"viewport","width":900,"height":600}`)
	d.click("Paint")
	d.do(`{"type":"wait","ms":1500}`) // Footage of the end state.
	noError(t, d.Close())
	same(t, "videos", len(d.Videos()), 1)
	var before, pause float64
	for _, line := range strings.Fields(string(output(t, "ffprobe", "-v", "error", "-show_entries", "frame=pts_time", "-of", "csv=p=0", d.Videos()[0]))) {
		at, err := strconv.ParseFloat(strings.TrimSuffix(line, ","), 64)
		noError(t, err)
		same(t, "frames are in order", at >= before, true)
		before, pause = at, max(pause, at-before)
	}
	if pause < 1.5 {
		t.Errorf("the longest time between two frames is %.1f s, so it never paused", pause)
	}
	last := t.TempDir() + "/last.png"
	output(t, "ffmpeg", "-v", "error", "-xerror", "-i", d.Videos()[0], "-update", "1", last)
	frame, err := os.ReadFile(last)
	noError(t, err)
	same(t, "the page after the pause", shade(t, frame, 640, 600), "green")
}

func TestVideoGrowsAgainWithTheViewportAfterAPause(t *testing.T) {
	t.Parallel()
	d := start(t, session.Options{VideoDir: t.TempDir()})
	d.site = serve(t, map[string]string{"/": paintPage + `<script>onresize = () => setTimeout(log, 3500, "left alone")</script>`})
	d.open(d.site.URL)
	d.do(`{"type":"viewport","width":400,"height":600}`)
	until(t, "the page's own timer", func() bool { return len(d.site.take()) > 0 })
	d.do(`{"type":"viewport","width":1280,"height":720}`)
	d.click("Paint")
	d.do(`{"type":"wait","ms":1000}`) // Footage of the end state.
	noError(t, d.Close())
	noError(t, d.VideoErr())
	sizes := strings.Fields(string(output(t, "ffprobe", "-v", "error", "-show_entries", "frame=width,height", "-of", "csv=p=0", d.Videos()[0])))
	has(t, sizes[len(sizes)-1], "1280,720")
}

func TestWatcherSeesAStillPageThatIsBeingRecorded(t *testing.T) {
	d := start(t, session.Options{VideoDir: t.TempDir()})
	d.site = serve(t, map[string]string{"/": `<body style="background:lime">`})
	d.open(d.site.URL)
	d.do(`{"type":"wait","ms":500}`)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var frame []byte
	noError(t, d.Watch(ctx, func(jpeg []byte) {
		frame = jpeg
		cancel()
	}))
	same(t, "the first frame", shade(t, frame, 50, 50), "green")
}

// useDisplay gives a test's browsers a screen of their own, and returns its name.
func useDisplay(t *testing.T) string {
	t.Helper()
	xvfb := exec.CommandContext(t.Context(), "Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp")
	numbers, err := xvfb.StdoutPipe()
	if err == nil {
		err = xvfb.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	xvfb.Cancel = func() error { return xvfb.Process.Signal(os.Interrupt) }
	t.Cleanup(func() { _ = xvfb.Wait() })
	number, err := bufio.NewReader(numbers).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	display := ":" + strings.TrimSpace(number)
	t.Setenv("DISPLAY", display)
	return display
}

func TestHeadfulShowsAWindow(t *testing.T) {
	display := useDisplay(t)
	d := start(t, session.Options{Browser: session.BrowserOptions{Headful: true}})
	d.site = serve(t, map[string]string{"/": paintPage})
	d.open(d.site.URL)
	d.click("Paint")
	d.wantLog("button 1")
	d.do(`{"type":"wait","ms":1500}`)
	screen := output(t, "ffmpeg", "-v", "error", "-f", "x11grab", "-i", display, "-frames:v", "1", "-f", "image2pipe", "-c:v", "png", "-")
	same(t, "the screen", shade(t, screen, 800, 600), "green")
}

// The browser refuses to start or stop a recording at the moment at which a tab changes documents.
func TestVideoOutlastsTakesThatBeginDuringANavigation(t *testing.T) {
	t.Parallel()
	d := start(t, session.Options{VideoDir: t.TempDir()})
	d.site = serve(t, map[string]string{"/": paintPage, "/idle": `<script>setTimeout(log, 3200, "left alone")</script>`})
	d.do(`{"type":"emulate","options":{"device":"phone"}}`)
	d.open(d.site.URL + "/idle")
	until(t, "the page's own timer", func() bool { return len(d.site.take()) > 0 })
	// The first take after the pause is too small at once, so the second begins as the page is left.
	d.act(action.Action{Type: action.Emulate})
	for range 4 {
		d.open(d.site.cross())
		d.open(d.site.URL)
	}
	noError(t, d.Close())
	noError(t, d.VideoErr())
}
