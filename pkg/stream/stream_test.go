package stream_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/stream"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// stage is a source that counts how it is used. It shows what is sent on frames.
type stage struct {
	feed           stream.Feed
	frames         chan []byte
	watching, uses atomic.Int32
}

func startStage(t *testing.T) (*stage, *stream.Viewer) {
	t.Helper()
	s := &stage{frames: make(chan []byte)}
	v, err := stream.Start(stream.Source{
		Watch: func(ctx context.Context, show func([]byte)) error {
			s.uses.Add(1)
			s.watching.Add(1)
			defer s.watching.Add(-1)
			for {
				select {
				case frame := <-s.frames:
					show(frame)
				case <-ctx.Done():
					return nil
				}
			}
		},
		Screenshot: func(context.Context) ([]byte, error) { return nil, errors.New("zebra") },
		Page:       func() (string, string) { s.uses.Add(1); return "", "" },
		Logs: func(afterID int) []session.LogEntry {
			s.uses.Add(1)
			return []session.LogEntry{{ID: afterID + 1}}
		},
		Redact: strings.NewReplacer("open sesame", "{{PASSWORD}}").Replace,
		Feed:   &s.feed,
	}, 0)
	noError(t, err)
	t.Cleanup(func() { noError(t, v.Close()) })
	return s, v
}

// get returns a reply's status and its body, which stays open until the test ends.
func get(t *testing.T, address, host string) (int, io.ReadCloser) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	noError(t, err)
	req.Host, req.Close = host, true
	res, err := http.DefaultClient.Do(req)
	noError(t, err)
	t.Cleanup(func() { _ = res.Body.Close() })
	return res.StatusCode, res.Body
}

func TestOnlyTheTokenOpensIt(t *testing.T) {
	_, v := startStage(t)
	root := strings.Join(strings.Split(v.URL(), "/")[:3], "/")
	for _, c := range []struct {
		address, host string
		status        int
		body          string
	}{
		{v.URL(), "", 200, "jev-mcp live"},
		{strings.TrimSuffix(v.URL(), "/"), "", 200, "jev-mcp live"},
		{v.URL(), "localhost:9", 200, "jev-mcp live"},
		{v.URL() + "logs?afterId=6", "", 200, `"id":7`},
		{v.URL() + "screenshot", "", 503, "cannot be pictured"},
		{v.URL(), "rebound.test:80", 403, ""},
		{root + "/", "", 404, ""},
		{root + "/events", "", 404, ""},
		{root + "/wrong/logs", "", 404, ""},
	} {
		status, body := get(t, c.address, c.host)
		if text, _ := io.ReadAll(body); status != c.status || !strings.Contains(string(text), c.body) {
			t.Errorf("%+v: %d %s", c, status, text)
		}
	}
}

func TestAnEventHidesTheGoalsPassword(t *testing.T) {
	for goal, want := range map[string]string{
		"Sign in with the password: open sesame": `"goal":"Sign in with the password: {{PASSWORD}}"`,
		"Sign in with the password Zebra77":      `"goal":"Sign in with the password •••"`,
	} {
		s, v := startStage(t)
		s.feed.Begin(goal)
		_, body := get(t, v.URL()+"events", "")
		lines := bufio.NewScanner(body)
		for lines.Scan() {
			if strings.Contains(lines.Text(), `"goal"`) {
				break
			}
		}
		if !strings.Contains(lines.Text(), want) {
			t.Errorf("%q is sent as %s", goal, lines.Text())
		}
	}
}

func TestWorksOnlyWhileWatched(t *testing.T) {
	s, v := startStage(t)
	s.feed.Begin("a goal")
	get(t, v.URL(), "")
	if s.uses.Load() != 0 {
		t.Error("the source was used with nobody watching")
	}
	var viewers []io.Closer
	for range 16 {
		_, body := get(t, v.URL()+"events", "")
		viewers = append(viewers, body)
	}
	if status, _ := get(t, v.URL()+"events", ""); status != http.StatusServiceUnavailable {
		t.Errorf("a viewer too many got %d", status)
	}
	until(t, "one camera for all", func() bool { return s.watching.Load() == 1 })
	for _, viewer := range viewers {
		noError(t, viewer.Close())
	}
	until(t, "the camera to stop", func() bool { return s.watching.Load() == 0 })
}

func TestStalledViewerHoldsNothingUp(t *testing.T) {
	for _, route := range []string{"events", "view"} {
		s, v := startStage(t)
		s.feed.Begin("a goal")
		_, body := get(t, v.URL()+route, "")
		// Far more than a socket buffers, while the viewer reads nothing.
		frame := make([]byte, 1<<20)
		for i := range 1000 {
			s.frames <- frame
			s.feed.Step(run.Step{Step: i})
			s.feed.Record(&trace.Act{Ref: i})
		}
		s.feed.End(run.Verified, "the last word")
		s.feed.Record(&trace.Episode{Message: "the last word"})
		var got []byte
		for chunk := make([]byte, 1<<20); !bytes.Contains(got[max(0, len(got)-2<<20):], []byte("the last word")); {
			n, err := body.Read(chunk)
			noError(t, err)
			got = append(got, chunk[:n]...)
		}
		if frames := bytes.Count(got, []byte("event: frame")); frames > 100 {
			t.Errorf("%s: %d frames were kept for a viewer that was not reading", route, frames)
		}
	}
}

func TestAFeedForgetsItsOldestRuns(t *testing.T) {
	s, v := startStage(t)
	for i := range 25 {
		s.feed.Begin("")
		s.feed.Record(&trace.Episode{Goal: fmt.Sprintf("Goal %d.", i)})
	}
	_, body := get(t, v.URL()+"view", "")
	events := bufio.NewScanner(body)
	events.Buffer(nil, 1<<20)
	for !strings.Contains(events.Text(), "Goal 24.") {
		if !events.Scan() {
			t.Fatalf("the runs never came: %v", events.Err())
		}
	}
	if runs := events.Text(); !strings.Contains(runs, "Goal 5.") || strings.Contains(runs, "Goal 4.") {
		t.Errorf("want the newest 20 runs in %s", runs)
	}
}
