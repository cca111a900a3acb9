// Package app is what the server and the command line have in common: a
// Workspace to open a browser, run and save in. For the server, Sessions keeps
// workspaces by name between calls.
package app

import (
	"context"
	"encoding/base64"
	"strings"
	"sync/atomic"

	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/desktop"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// Workspace is a browser context or a window, with its files and its secrets.
// One goroutine at a time may use it, but any may call Browser.
type Workspace struct {
	// Surface is what runs drive. Open sets it, and a caller may wrap or replace it.
	Surface run.Surface
	// Folder takes the traces, pictures and plans.
	Folder *files.Folder
	// Redactor learns the secrets and every typed password.
	Redactor *redact.Redactor

	browsers *Browsers
	browser  atomic.Pointer[session.Session]
	close    func() error
}

// NewWorkspace returns a workspace with nothing open.
func NewWorkspace(browsers *Browsers, redactor *redact.Redactor, folder *files.Folder) *Workspace {
	return &Workspace{browsers: browsers, Redactor: redactor, Folder: folder}
}

// Open gives the workspace a browser context of its own.
func (w *Workspace) Open(ctx context.Context, opts session.Options) error {
	opts.Redact = w.Redactor.String
	w.hideCredentials(opts)
	if w.Folder != nil {
		opts.DevDownloadDir = w.Folder.DownloadDir
	}
	s, closeSession, err := w.browsers.open(ctx, opts)
	if err != nil {
		return err
	}
	w.Surface, w.close = s, closeSession
	w.browser.Store(s)
	return nil
}

// hideCredentials teaches the redactor what a session will send, in the forms in which a server may echo it.
func (w *Workspace) hideCredentials(opts session.Options) {
	const shortest = 6 // A header such as "X-Debug: true" holds no secret, and pages have that word too.
	for _, c := range opts.Credentials {
		w.Redactor.Add("HTTP_PASSWORD", c.Password)
		w.Redactor.Add("HTTP_CREDENTIALS", base64.StdEncoding.EncodeToString([]byte(c.Username+":"+c.Password)))
	}
	for _, h := range opts.Headers {
		token := h.Value[strings.LastIndexByte(h.Value, ' ')+1:]
		for _, value := range []string{h.Value, token} {
			if len(value) >= shortest {
				w.Redactor.Add(h.Name, value)
			}
		}
	}
}

// OpenWindow gives the workspace a native window.
func (w *Workspace) OpenWindow(ctx context.Context, opts desktop.Options) error {
	window, err := desktop.Open(ctx, opts)
	if err == nil {
		w.Surface, w.close = window, window.Close
	}
	return err
}

// Browser returns the open browser context, or nil.
func (w *Workspace) Browser() *session.Session { return w.browser.Load() }

// NewRun returns a run on the surface.
func (w *Workspace) NewRun(task run.Task, opts run.Options) (*run.Run, error) {
	opts.Redactor = w.Redactor
	return run.New(w.Surface, task, opts)
}

// SavePlan stores a plan in the folder, and returns the file's path.
func (w *Workspace) SavePlan(plan files.TaskFile) (string, error) {
	path, err := w.Folder.PlanPath()
	if err == nil {
		err = files.SaveTasks(path, plan)
	}
	if err != nil {
		return "", err
	}
	return path, nil
}

// Close closes what is open. The workspace can be opened again.
func (w *Workspace) Close() error {
	closeSurface := w.close
	if closeSurface == nil {
		return nil
	}
	w.Surface, w.close = nil, nil
	w.browser.Store(nil)
	return closeSurface()
}
