package session

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

func init() { onPage((*act).upload, action.Upload) }

// fileRequest is a page's asking for a file. It has no node if no input asked.
type fileRequest struct {
	Frame cdp.FrameID       `json:"frameId"`
	Node  cdp.BackendNodeID `json:"backendNodeId"`
}

func (t *tab) onFileRequest(e *fileRequest) {
	if t.fileRequest != nil {
		*t.fileRequest = *e
		return
	}
	t.tell("the page asked for a file; use an upload action on that control")
	t.logs.add("security", "blocked", "file chooser refused", t.main.url)
}

// refuseFiles says whether a page that asks for a file is told that the user gave none. No chooser opens either way.
func refuseFiles(to devtools.Target, refuse bool) {
	devtools.Post(to, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true, Cancel: &refuse})
}

// file is an upload as the page scripts take it.
type file struct{ name, kind, base64 string }

func (a *act) upload(ctx context.Context) error {
	if a.Origin != nil {
		return fmt.Errorf("%w: a secret is not put in a file", action.ErrRefused)
	}
	f := file{name: a.Name, base64: a.Base64}
	f.kind, _, _ = strings.Cut(mime.TypeByExtension(path.Ext(a.Name)), ";")
	if a.Text != nil {
		f.base64 = base64.StdEncoding.EncodeToString([]byte(*a.Text))
	}
	target, _, err := a.onTarget(ctx, a.Target, "inspectUpload")
	if err != nil {
		return err
	}
	if !target.Asks {
		return a.give(ctx, f, fileRequest{}, true)
	}
	request, err := a.clickForFile(ctx)
	if err != nil {
		return err
	}
	err = a.give(ctx, f, request, target.Zone)
	if errors.Is(err, action.ErrRefused) || errors.Is(err, action.ErrStale) {
		return errors.New("it was clicked, but no file input opened and it takes no dropped file")
	}
	return err
}

// give attaches a file to the input that asked for it or that the target stands for, or else may drop it on the target.
func (a *act) give(ctx context.Context, f file, request fileRequest, mayDrop bool) error {
	a.tab.locked(func() {
		if asking := a.tab.frames[request.Frame]; asking != nil && asking.doc != nil {
			a.doc = asking.doc
		}
	})
	giving, done := a.tab.bound(ctx, answerTimeout)
	defer done()
	clicked := a.sent
	a.sent = true
	given, err := a.doc.CallWith(giving, request.Node, "attachFile", f.name, f.kind, f.base64)
	if err != nil || !given.Missed {
		return verdict(given, err)
	}
	a.sent = clicked
	taken := false
	if mayDrop {
		taken, err = a.drop(ctx, f)
	}
	if err == nil && !taken {
		err = fmt.Errorf("%w: it is not a file input, asks for no file and takes no dropped one", action.ErrRefused)
	}
	return err
}

// drop has the browser drop a file from its disk, since some pages take no other. A browser that
// was only attached to may be on another machine, and there a script does it.
func (a *act) drop(ctx context.Context, f file) (taken bool, err error) {
	target, err := a.locate(ctx, a.Target, "hover")
	if err != nil {
		return false, err
	}
	if a.tab.browser.profile == nil {
		a.sent = true
		dropped, err := a.tab.call(ctx, a.doc, "dropFile", f.name, f.kind, f.base64)
		return !dropped.Missed, err
	}
	saved, err := a.tab.set.dropped.save(a.tab.browser.profile.dir, f)
	if err != nil {
		return false, fmt.Errorf("%w: %w", action.ErrRefused, err)
	}
	const mayCopy = 1
	data, _ := json.Marshal(map[string]any{"items": []any{}, "files": []string{saved}, "dragOperationsMask": mayCopy})
	d := dragging{mouse: mouse{a: a}, at: point{target.X, target.Y}, native: &dragData{Data: data}}
	a.doc.Post("expectFile")
	if err := a.deliver(ctx, batch{d.carrying("dragEnter"), d.carrying("dragOver"), d.carrying("dragOver")}); err != nil {
		return false, err
	}
	welcome, err := a.tab.call(ctx, a.doc, "takesFile")
	if err != nil || welcome.Missed {
		return false, errors.Join(err, a.deliver(ctx, batch{d.carrying("dragCancel")}))
	}
	a.noteOf(welcome)
	if err := a.deliver(ctx, batch{d.carrying("drop")}); err != nil {
		return true, err
	}
	_, err = a.tab.call(ctx, a.doc, "takesFile")
	return true, err
}

// maxDropped is how many dropped files of a session stay on disk for its pages to read.
const maxDropped = 50

// droppedFiles holds the folder of each, oldest first.
type droppedFiles struct {
	mu      sync.Mutex
	folders []string
}

func (d *droppedFiles) save(root string, f file) (string, error) {
	content, err := base64.StdEncoding.DecodeString(f.base64)
	if err != nil {
		return "", err
	}
	d.keepLast(maxDropped - 1)
	d.mu.Lock()
	defer d.mu.Unlock()
	folder, err := os.MkdirTemp(root, "jev-mcp-dropped-")
	if err != nil {
		return "", err
	}
	d.folders = append(d.folders, folder)
	saved := filepath.Join(folder, filepath.Base(f.name))
	return saved, os.WriteFile(saved, content, 0o600)
}

func (d *droppedFiles) keepLast(n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for ; len(d.folders) > n; d.folders = d.folders[1:] {
		_ = os.RemoveAll(d.folders[0]) // What stays goes with the profile.
	}
}

// clickForFile clicks the target, and returns the request for a file that this led to, if any.
func (a *act) clickForFile(ctx context.Context) (fileRequest, error) {
	var request fileRequest
	refuseFiles(a.doc.Target, false)
	defer refuseFiles(a.doc.Target, true)
	a.tab.locked(func() { a.tab.fileRequest = &request })
	err := a.doPart(ctx, action.Action{Type: action.Click, Target: a.Target, Phrase: a.Phrase})
	a.tab.locked(func() { a.tab.fileRequest = nil })
	return request, err
}
