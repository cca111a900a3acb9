package page

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// Node returns the browser's id for the element that a function of js/api.js returns.
func (d *Document) Node(ctx context.Context, name string, args ...any) (cdp.BackendNodeID, error) {
	defer d.release()
	p := d.params(name, args...)
	p.ReturnByValue, p.ObjectGroup = nil, World
	element, err := Pending{devtools.Send(d.Target, runtime.CallFunctionOn, p)}.object(ctx)
	if err != nil {
		return 0, err
	}
	if element.ObjectID == "" {
		return 0, ErrReplaced
	}
	described, err := devtools.Call(ctx, d.Target, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element.ObjectID})
	if err != nil {
		return 0, asReplaced(err)
	}
	return described.Node.BackendNodeID, nil
}
