package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/saved"
)

// The limits on the downloads of the user's own origins: the bytes of one, and how many a session saves.
const (
	maxDownloadSize = 100 << 20
	maxDownloads    = 100
)

// downloads is where a session's downloads go. What changes is guarded by the monitor's lock.
type downloads struct {
	// dir takes any download. Without it, devDir takes those of the user's own origins.
	dir    string
	devDir func() (string, error)
	// stage is where the browser writes for devDir. It cannot tell origins apart, so each file is judged there.
	stage string
	taken int
	// pending has those in progress by their ids.
	pending map[string]*download
}

type download struct {
	effect *observe.Effect
	// fresh says that the last action began it.
	fresh bool
}

// arm marks the start of an action, which need not wait for earlier downloads.
func (d *downloads) arm() {
	for _, pending := range d.pending {
		pending.fresh = false
	}
}

func (d *downloads) anyFresh() bool {
	for _, pending := range d.pending {
		if pending.fresh {
			return true
		}
	}
	return false
}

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

// stageDownloads lets the browser begin downloads, in its own profile. The lock must be held.
func (ts *tabSet) stageDownloads() {
	d := &ts.downloads
	if d.dir != "" || d.devDir == nil || d.stage != "" || ts.browser.profile == nil {
		return
	}
	d.stage, _ = filepath.Abs(filepath.Join(ts.browser.profile.dir, "jev-downloads-"+string(ts.contextID))) // With no stage they stay refused.
	devtools.Post(ts.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allowAndName", DownloadPath: d.stage, BrowserContextID: ts.contextID, EventsEnabled: new(true),
	})
}

func (d *downloads) clearStage() {
	if d.stage != "" {
		_ = os.RemoveAll(d.stage) // What is left goes with the profile.
	}
}

// downloadRefusal says why a frame may not download from an address, or returns "".
func (t *tab) downloadRefusal(f *frame, address string) string {
	d, g := &t.set.downloads, t.set.guard
	source := strings.TrimPrefix(address, "blob:")
	if strings.HasPrefix(address, "data:") {
		source = f.origin
	}
	starter, isOurs := t.starterOf(f, address)
	switch {
	case d.dir != "" && len(d.pending) < maxRequests:
		return ""
	case !isOurs && !g.isDev(starter):
		return notDev("downloading", starter)
	case !g.isDev(source):
		return notDev("downloading", source)
	case d.stage == "":
		return "this session has no folder that its browser can download to"
	case d.taken >= maxDownloads:
		return fmt.Sprintf("the session has saved %d, which is the limit", maxDownloads)
	}
	return ""
}

// starterOf returns the origin that began a download in a frame, unless that was a navigate action. Any
// frame can navigate another, so where no referrer says which did, it is one that is not the user's own, if there is any.
func (t *tab) starterOf(f *frame, address string) (starter string, isOurs bool) {
	isNavigation := f.asked != "" && strings.HasPrefix(address, f.asked) // Only the download's address has a fragment.
	switch {
	case !isNavigation:
		return f.origin, false
	case f.referrer != "":
		return f.referrer, false
	case f == t.main && t.ordered:
		return "", true
	}
	for _, tab := range []*tab{t, cmp.Or(t.opener, t)} {
		for _, other := range tab.frames {
			isEmpty := other == f && f.url == "about:blank"
			if !isEmpty && !t.set.guard.isDev(other.origin) {
				return other.origin, false
			}
		}
	}
	return address, false
}

func (ts *tabSet) onDownload(e *browser.EventDownloadWillBegin) {
	t, f := ts.frame(e.FrameID)
	if t == nil {
		return
	}
	f.navigating, f.expectedUntil = false, time.Time{}
	effect := ts.ledger.add(observe.Effect{Kind: observe.Download, Text: ts.logs.cleanTo(e.SuggestedFilename, 200), URL: textkit.Cut(e.URL, maxEffectURL)})
	if f.doc != nil {
		f.doc.Post("downloadBegan", effect.URL)
	}
	if why := t.downloadRefusal(f, e.URL); why != "" {
		ts.refuseDownload(e.GUID, effect, why)
	} else {
		effect.Open = true
		ts.downloads.pending[e.GUID] = &download{effect: effect, fresh: true}
		ts.downloads.taken++
	}
	f.asked, t.ordered = "", false
	if t.openedFor(f) {
		ts.close(t)
	}
	ts.notify()
}

func (ts *tabSet) refuseDownload(id string, effect *observe.Effect, why string) {
	devtools.Post(ts.root, browser.CancelDownload, browser.CancelDownloadParams{GUID: id, BrowserContextID: ts.contextID})
	ts.logs.add("download", "blocked", "download refused: "+effect.Text+"; "+why, effect.URL)
	ts.tell("a download was refused: %s; %s", effect.Text, why)
	ts.endDownload(id, effect)
}

func (ts *tabSet) endDownload(id string, effect *observe.Effect) {
	delete(ts.downloads.pending, id)
	effect.Open = false
	ts.notify()
}

func (ts *tabSet) onDownloadProgress(e *browser.EventDownloadProgress) {
	d := &ts.downloads
	pending, staged := d.pending[e.GUID], filepath.Join(d.stage, filepath.Base(e.GUID))
	if pending != nil && d.stage != "" && max(e.TotalBytes, e.ReceivedBytes) > maxDownloadSize {
		ts.refuseDownload(e.GUID, pending.effect, "it is over the limit of "+textkit.Size(maxDownloadSize))
		pending = nil
	}
	switch {
	case e.State == "inProgress":
	case pending == nil && d.stage != "":
		_ = os.Remove(staged) // One that was refused may have ended before it could be cancelled.
	case pending == nil:
	case e.State != "completed":
		ts.tellOfDownload(fmt.Sprintf("download %s: %s", e.State, pending.effect.Text))
		ts.endDownload(e.GUID, pending.effect)
	default:
		ts.work(func() { ts.keepDownload(e, staged, pending.effect) })
	}
}

// keepDownload moves a finished download to its folder, and tells of it.
func (ts *tabSet) keepDownload(e *browser.EventDownloadProgress, staged string, effect *observe.Effect) {
	const startSize = 260
	d := &ts.downloads
	name := effect.Text
	path := cmp.Or(e.FilePath, filepath.Join(d.dir, name))
	var err error
	if d.dir == "" {
		path, err = saved.Move(staged, d.devDir, name)
	}
	start := saved.Start(path, startSize+redactAhead)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	defer ts.endDownload(e.GUID, effect)
	if err != nil {
		ts.tellOfDownload(fmt.Sprintf("the download %s was not saved: %v", name, err))
		return
	}
	effect.File = path
	ts.tellOfDownload(fmt.Sprintf("download completed: %s, %s, in %s", name, textkit.Size(int64(e.ReceivedBytes)), path))
	if start != "" {
		ts.tell("it starts: %s", strings.NewReplacer("\r", "", "\n", `\n`, "\t", `\t`).Replace(ts.logs.cleanTo(start, startSize)))
	}
}

func (ts *tabSet) tellOfDownload(news string) {
	ts.logs.add("download", "info", news, "")
	ts.tell("%s", news)
}
