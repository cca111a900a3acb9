package session

import (
	"context"
	"math"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
)

// A picture is cut to maxPictureSide by maxPictureWidth pixels, past which the browser draws it wrongly or for too long.
const (
	maxPictureSide  = 16_000
	maxPictureWidth = 4_000
)

// framing picks the part of a page that a picture shows.
type framing func(layout *cdppage.GetLayoutMetricsResult) cdppage.Viewport

func init() { onBrowser((*act).screenshot, action.Screenshot) }

func (a *act) screenshot(ctx context.Context) (err error) {
	var frame framing
	switch {
	case a.Target != "":
		frame, err = a.frameTarget(ctx)
	case a.Options["fullPage"] == "true":
		frame = func(layout *cdppage.GetLayoutMetricsResult) cdppage.Viewport {
			return a.withinLimits(cdppage.Viewport{Width: layout.CSSContentSize.Width, Height: layout.CSSContentSize.Height})
		}
	}
	if err == nil {
		a.outcome.Picture, err = a.tab.photograph(ctx, frame)
	}
	return err
}

func (a *act) frameTarget(ctx context.Context) (framing, error) {
	at, err := a.chooseElement(ctx)
	if err != nil {
		return nil, err
	}
	box, err := a.tab.call(ctx, a.doc, "frameChosen")
	if err := verdict(box, err); err != nil {
		return nil, err
	}
	if at > 0 {
		// The frames around it scroll a frame later.
		if err := a.tab.letDraw(ctx, a.reader.parts[0].doc); err != nil {
			return nil, err
		}
		box, err = a.outward(ctx, box, at, true)
	}
	return func(layout *cdppage.GetLayoutMetricsResult) cdppage.Viewport {
		scrolled := layout.CSSLayoutViewport
		return a.withinLimits(cdppage.Viewport{X: box.X + float64(scrolled.PageX), Y: box.Y + float64(scrolled.PageY), Width: box.Width, Height: box.Height})
	}, err
}

func (a *act) withinLimits(clip cdppage.Viewport) cdppage.Viewport {
	if clip.Height > maxPictureSide || clip.Width > maxPictureWidth {
		a.note("it is %.0f by %.0f px, and a picture shows at most %d by %d", clip.Width, clip.Height, maxPictureWidth, maxPictureSide)
	}
	clip.Width, clip.Height = min(math.Ceil(clip.Width), maxPictureWidth), min(math.Ceil(clip.Height), maxPictureSide)
	return clip
}

// photograph returns a PNG for a model: with one pixel for each CSS pixel, and without our marks. With no framing it shows the view.
func (t *tab) photograph(ctx context.Context, frame framing) ([]byte, error) {
	ctx, done := t.bound(ctx, answerTimeout)
	defer done()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var marked *page.Document
	var density float64
	t.locked(func() {
		density = t.set.metrics().DeviceScaleFactor
		if t.marked == t.main.doc {
			marked = t.marked
		}
	})
	if marked != nil {
		defer marked.Post("hideMarks", false)
		hiding, done := t.bound(ctx, screenshotTimeout)
		defer done()
		_, _ = marked.Call(hiding, "hideMarks", true) // A page that has gone has no marks.
	}
	params := cdppage.CaptureScreenshotParams{Format: "png", OptimizeForSpeed: new(true)}
	if frame != nil || density != 1 {
		layout, err := devtools.Call(ctx, t.target, cdppage.GetLayoutMetrics, cdp.Empty{})
		if err != nil {
			return nil, err
		}
		view := layout.CSSVisualViewport
		clip := cdppage.Viewport{X: view.PageX, Y: view.PageY, Width: view.ClientWidth, Height: view.ClientHeight}
		if frame != nil {
			clip = frame(&layout)
		}
		clip.Scale = 1 / density
		isInView := clip.X >= view.PageX && clip.Y >= view.PageY && clip.X+clip.Width <= view.PageX+view.ClientWidth+1 && clip.Y+clip.Height <= view.PageY+view.ClientHeight+1
		params.Clip, params.CaptureBeyondViewport = &clip, new(!isInView)
	}
	return t.capture(ctx, params)
}
