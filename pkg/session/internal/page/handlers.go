package page

import (
	"context"
	"errors"
	"strconv"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/sourcemaps"
)

const (
	handlersGroup = "jev-handlers"
	// maxHandlers is also in js/handlers.js, but that runs where the page can change what it returns.
	maxHandlers = 8
	// maxBindings is how many times over a handler may have been bound.
	maxBindings = 3
)

var handlersScript = script("handlers")

// Listeners are the functions that hear an element's events.
type Listeners struct {
	Handlers []Handler `json:"handlers"`
	// More counts those that were left out.
	More int `json:"more"`
}

// Handler is one of them.
type Handler struct {
	// Type is the event, or React's name for its handler.
	Type string `json:"type"`
	// On names the ancestor that listens, and is empty for the element itself.
	On   string `json:"on"`
	Name string `json:"name"`
	// Place has a script's id as its file, or none for a function of the browser's.
	Place sourcemaps.Place `json:"-"`
}

// Listeners returns a node's own handlers, and those of its ancestors that hear its clicks and changes.
func (d *Document) Listeners(ctx context.Context, node cdp.BackendNodeID) (Listeners, error) {
	defer devtools.Post(d.Target, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: handlersGroup})
	var found Listeners
	items, err := d.listHandlers(ctx, node)
	if err != nil {
		return found, err
	}
	var labels string
	if err := devtools.Decode(items["0"].Value, &labels); err != nil {
		return found, err
	}
	if err := devtools.Decode([]byte(labels), &found); err != nil {
		return found, err
	}
	found.Handlers = found.Handlers[:min(len(found.Handlers), maxHandlers)]
	for i := range found.Handlers {
		found.Handlers[i].Place = d.placeOf(ctx, items[strconv.Itoa(i+1)].ObjectID)
	}
	return found, nil
}

// listHandlers returns what js/handlers.js does, by index.
func (d *Document) listHandlers(ctx context.Context, node cdp.BackendNodeID) (map[string]runtime.RemoteObject, error) {
	element, err := devtools.Call(ctx, d.Target, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ObjectGroup: handlersGroup})
	if err != nil {
		return nil, err
	}
	lister, err := devtools.Call(ctx, d.Target, runtime.Evaluate, runtime.EvaluateParams{
		Expression: "getEventListeners", IncludeCommandLineAPI: new(true), UniqueContextID: d.PageContext, ObjectGroup: handlersGroup,
	})
	if err != nil {
		return nil, err
	}
	list, err := devtools.Call(ctx, d.Target, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: handlersScript, ObjectID: element.Object.ObjectID, ObjectGroup: handlersGroup, Silent: new(true),
		Arguments: []*runtime.CallArgument{{ObjectID: lister.Result.ObjectID}},
	})
	if err != nil {
		return nil, err
	}
	if list.ExceptionDetails != nil {
		return nil, errors.New("the page's own code threw")
	}
	return d.properties(ctx, list.Result.ObjectID)
}

// placeOf returns where a function starts, or no place.
func (d *Document) placeOf(ctx context.Context, function runtime.RemoteObjectID) sourcemaps.Place {
	for range maxBindings + 1 {
		properties, err := d.properties(ctx, function)
		if err != nil {
			break
		}
		if bound, isBound := properties["[[TargetFunction]]"]; isBound {
			function = bound.ObjectID
			continue
		}
		var at struct {
			Script string `json:"scriptId"`
			Line   int    `json:"lineNumber"`
			Column int    `json:"columnNumber"`
		}
		if devtools.Decode(properties["[[FunctionLocation]]"].Value, &at) != nil {
			break
		}
		return sourcemaps.Place{File: at.Script, Line: at.Line + 1, Column: at.Column + 1}
	}
	return sourcemaps.Place{}
}

// properties returns an object's own and internal properties by name.
func (d *Document) properties(ctx context.Context, object runtime.RemoteObjectID) (map[string]runtime.RemoteObject, error) {
	res, err := devtools.Call(ctx, d.Target, runtime.GetProperties, runtime.GetPropertiesParams{ObjectID: object, OwnProperties: new(true)})
	values := map[string]runtime.RemoteObject{}
	for _, p := range res.Result {
		if p.Value != nil {
			values[p.Name] = *p.Value
		}
	}
	for _, p := range res.InternalProperties {
		if p.Value != nil {
			values[p.Name] = *p.Value
		}
	}
	return values, err
}
