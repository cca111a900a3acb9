package run

import (
	"context"
	"fmt"

	"github.com/jev-mcp/jev-mcp/internal/match"
)

type screenshotter interface {
	Screenshot(ctx context.Context) ([]byte, error)
}

// camera takes a run's pictures. One that fails is a note, never a failed run.
// The zero value takes none.
type camera struct {
	surface   screenshotter
	store     func(label string, png []byte) (string, error)
	everyStep bool
	// wantsLast says at which stops the last picture is taken. If it is set, there is no first one.
	wantsLast func(Status) bool

	begun   bool
	pending *exposure
	// initial and latest are paths.
	initial, latest string
	asked           []Picture
	notes           []string
}

// Picture is what a screenshot step took.
type Picture struct {
	// Step counts the executed actions, from 1.
	Step int    `json:"step"`
	Path string `json:"artifactPath"`
}

// exposure is a picture being taken. Its goroutine ends by itself, within evidenceTimeout.
type exposure struct {
	cancel context.CancelFunc
	done   chan struct{}
	png    []byte
	err    error
}

func newCamera(s Surface, opts Options) *camera {
	surface, ok := s.(screenshotter)
	if !ok || opts.SaveScreenshot == nil {
		return &camera{}
	}
	c := &camera{surface: surface, store: opts.SaveScreenshot, everyStep: opts.StepScreenshots, wantsLast: opts.WantsFinalScreenshot}
	if opts.AskedScreenshotsOnly {
		c.everyStep, c.wantsLast = false, func(Status) bool { return false }
	}
	return c
}

// start begins a picture, or returns nil if there can be none. A page that a
// dialog holds draws nothing.
func (c *camera) start(ctx context.Context, page *match.Page) *exposure {
	if c.surface == nil || ctx.Err() != nil || page == nil || page.Dialog != nil {
		return nil
	}
	// The first picture outlives the call to Advance that starts it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), evidenceTimeout)
	e := &exposure{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(e.done)
		defer cancel()
		e.png, e.err = c.surface.Screenshot(ctx)
	}()
	return e
}

// save waits for a picture and returns its path, or "".
func (c *camera) save(ctx context.Context, label string, e *exposure) (path string) {
	if e == nil {
		return ""
	}
	stop := context.AfterFunc(ctx, e.cancel)
	defer stop()
	<-e.done
	return c.write(label, e.png, e.err)
}

// write stores a picture, unless taking it failed, and returns its path or "".
func (c *camera) write(label string, png []byte, err error) (path string) {
	if err == nil {
		path, err = c.store(label, png)
	}
	if err != nil {
		c.notes = []string{"A screenshot was not saved: " + err.Error()}
		return ""
	}
	return path
}

// begin starts the first picture, which is taken while the chooser thinks.
func (c *camera) begin(ctx context.Context, page *match.Page) {
	if c.begun || c.wantsLast != nil {
		return
	}
	c.begun, c.pending = true, c.start(ctx, page)
	if c.everyStep {
		c.collect(ctx)
	}
}

// takesLast reports whether the last picture is wanted at a stop.
func (c *camera) takesLast(status Status) bool { return c.wantsLast == nil || c.wantsLast(status) }

// collect waits for the first picture, so that it shows the page before any action.
func (c *camera) collect(ctx context.Context) {
	if c.pending != nil {
		c.initial, c.pending = c.save(ctx, "jev-initial", c.pending), nil
		if c.everyStep {
			c.latest = c.initial
		}
	}
}

func (c *camera) afterStep(ctx context.Context, step int, page *match.Page) {
	if c.everyStep {
		c.latest = c.save(ctx, fmt.Sprintf("step-%d", step), c.start(ctx, page))
	}
}

// keep stores the picture of a screenshot step. If the surface has given none, it takes one of the view.
func (c *camera) keep(ctx context.Context, step int, png []byte, page *match.Page) {
	var path string
	switch {
	case c.store == nil:
	case png == nil:
		path = c.save(ctx, "asked", c.start(ctx, page))
	default:
		path = c.write("asked", png, nil)
	}
	if path != "" {
		c.asked = append(c.asked, Picture{step, path})
	}
}

func (c *camera) takeNotes() (notes []string) {
	notes, c.notes = c.notes, nil
	return notes
}
