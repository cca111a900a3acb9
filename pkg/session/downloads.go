package session

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/browser"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// downloads is where a session's downloads go. With no dir they are refused.
type downloads struct {
	dir string
	// pending has those in progress by their ids, and fresh those of them that the last action began.
	pending map[string]*observe.Effect
	fresh   map[string]bool
}

// arm marks the start of an action, which need not wait for earlier downloads.
func (d *downloads) arm() { clear(d.fresh) }

func (ts *tabSet) setDownloads(ctx context.Context) error {
	params := browser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: ts.contextID, EventsEnabled: new(true)}
	if ts.downloads.dir != "" {
		dir, err := filepath.Abs(ts.downloads.dir)
		if err != nil {
			return err
		}
		params.Behavior, params.DownloadPath = "allow", dir
	}
	_, err := devtools.Call(ctx, ts.root, browser.SetDownloadBehavior, params)
	return err
}

func (ts *tabSet) onDownload(e *browser.EventDownloadWillBegin) {
	t, f := ts.frame(e.FrameID)
	if t == nil {
		return
	}
	f.navigating, f.expectedUntil = false, time.Time{}
	if ts.downloads.dir == "" {
		ts.logs.add("download", "blocked", "download refused: "+e.SuggestedFilename, e.URL)
		ts.tell("a download was refused: %s", ts.logs.cleanTo(e.SuggestedFilename, 200))
	} else if len(ts.downloads.pending) < maxRequests {
		ts.downloads.pending[e.GUID] = ts.ledger.add(observe.Effect{Kind: observe.Download, Text: ts.logs.cleanTo(e.SuggestedFilename, 200), Open: true})
		ts.downloads.fresh[e.GUID] = true
	}
	if t.openedFor(f) {
		ts.close(t)
	}
	ts.notify()
}

func (ts *tabSet) onDownloadProgress(e *browser.EventDownloadProgress) {
	download, ours := ts.downloads.pending[e.GUID]
	if ours && e.State != "inProgress" {
		delete(ts.downloads.pending, e.GUID)
		delete(ts.downloads.fresh, e.GUID)
		download.Open = false
		ts.logs.add("download", "info", fmt.Sprintf("download %s: %s", e.State, download.Text), "")
		ts.tell("download %s: %s", e.State, download.Text)
		ts.notify()
	}
}
