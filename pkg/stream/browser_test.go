package stream_test

import (
	"bytes"
	"context"
	"image/color"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/stream"
)

const shop = `<!doctype html><title>Tea &lt;i&gt;shop&lt;/i&gt;</title><body style="font: 22px system-ui; padding: 40px 80px"><h1>Tea shop</h1>
<p><button onclick="console.log('<b>added</b>'); fetch('/stock')">Add &lt;u&gt;Sencha&lt;/u&gt; to cart</button>
<p><button onclick="document.body.style.background = 'rgb(200, 240, 210)'">Green theme</button><p><button>Place order</button>`

// inOrder picks the page's controls one after another.
type inOrder struct{ next int }

func (c *inOrder) Choose(_ context.Context, q policy.Question) (policy.Answer, error) {
	c.next++
	return policy.Answer{Choice: q.Options[c.next-1].ID, Probability: new(1 - 0.12*float64(c.next))}, nil
}

// A program that feeds the viewer only steps, and no records, still has them shown.
func TestRunSeenInABrowser(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.Error(w, "no stock service", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, shop)
	}))
	defer site.Close()
	b, err := session.Launch(t.Context(), loopback.Browser())
	noError(t, err)
	defer func() { noError(t, b.Close()) }()
	driven, err := b.NewSession(t.Context(), session.Options{})
	noError(t, err)
	user, err := b.NewSession(t.Context(), session.Options{})
	noError(t, err)

	var feed stream.Feed
	v, err := stream.Start(stream.Source{
		Watch: driven.Watch, Screenshot: driven.Screenshot, Feed: &feed,
		Page: func() (string, string) { state := driven.State(); return state.URL, state.Title },
		Logs: func(afterID int) []session.LogEntry {
			entries, _ := driven.Logs(afterID)
			return entries
		},
	}, 0)
	noError(t, err)
	defer func() { noError(t, v.Close()) }()
	sees := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			until(t, text, func() bool {
				page, err := user.Observe(t.Context())
				noError(t, err)
				return strings.Contains(page.Text(), text)
			})
		}
	}
	_, err = user.Act(t.Context(), action.Action{Type: action.Navigate, URL: v.URL()})
	noError(t, err)
	sees("No run yet")

	const goal = "Order <em>green</em> tea"
	feed.Begin(goal)
	result, err := run.Do(t.Context(), driven, &inOrder{}, run.Task{Goal: goal, URL: site.URL}, run.Options{OnStep: feed.Step})
	noError(t, err)
	feed.End(result.Status, result.Message)
	// Markup would not be there to read, had it been taken as markup.
	sees(goal, "Tea <i>shop</i>", site.URL, "Add <u>Sencha</u> to cart", "88%", "76%", "Waiting for you", "Stopped before", "<b>added</b>", "/stock 503")

	until(t, "the page's new colour", func() bool {
		shot, err := user.Screenshot(t.Context())
		noError(t, err)
		seen, err := png.Decode(bytes.NewReader(shot))
		noError(t, err)
		c := color.RGBAModel.Convert(seen.At(1000, 350)).(color.RGBA)
		return int(c.G) > int(c.R)+25
	})
	entries, _ := user.Logs(0)
	for _, e := range entries {
		if e.Level == "error" {
			t.Errorf("the viewer's own log: %s", e.Text)
		}
	}
	noError(t, v.Close())
	sees("This view was closed")
}
