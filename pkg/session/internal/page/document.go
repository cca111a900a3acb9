// Package page holds the scripts that run inside a document, and turns what
// they return into an observation.
package page

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// World names the isolated world that the scripts run in.
const World = "jev"

//go:embed js/*.js
var scripts embed.FS

func script(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		source, err := scripts.ReadFile("js/" + name + ".js")
		if err != nil {
			panic(err) // The files are embedded.
		}
		b.Write(source)
	}
	return b.String()
}

var (
	// The isolated world's files share one scope.
	worldScript = sync.OnceValue(func() string {
		return "{" + script("state", "geometry", "sight", "sheets", "plain", "accname", "names", "looks", "controls", "recognise", "groups", "flow",
			"walk", "read", "act", "pointer", "keys", "entry", "segments", "picker", "sweep", "drag", "upload", "element", "overlay", "messages", "polls", "animations", "downloads", "settle", "marks",
			"findings", "unseen", "overflow", "contrast", "covers", "faults", "subject", "api") + "}"
	})
	hookScript = script("hook", "console")
	callScript = script("call")
	lendScript = script("lend")
)

// ErrReplaced means that the document went away during a call.
var ErrReplaced = errors.New("the document was replaced")

// Install makes every document of a target, present and future, run the scripts.
func Install(t devtools.Target) {
	devtools.Post(t, runtime.AddBinding, runtime.AddBindingParams{Name: "jevMessage", ExecutionContextName: World})
	devtools.Post(t, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: hookScript, RunImmediately: new(true)})
	devtools.Post(t, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: `"use strict";` + worldScript(), WorldName: World, RunImmediately: new(true)})
}

// Document is one document of one frame. One goroutine at a time may use it.
type Document struct {
	Target devtools.Target
	// Origin is the document's real origin, whatever its address shows.
	Origin string
	// PageContext and Context are the unique ids of the page's world and ours.
	PageContext, Context string
	ContextID            runtime.ExecutionContextID

	number   int
	nodes    map[int]*node
	readings int
	last     *Reading
	named    map[cdp.FrameID]bool
}

// Result is what a script says about a target; see Reach in js/types.d.ts.
type Result struct {
	Changed    bool     `json:"changed"`
	Stale      bool     `json:"stale"`
	Refused    string   `json:"refused"`
	X          float64  `json:"x"`
	Y          float64  `json:"y"`
	Width      float64  `json:"width"`
	Height     float64  `json:"height"`
	Scrolled   bool     `json:"scrolled"`
	Box        *Box     `json:"box"`
	Moved      bool     `json:"moved"`
	Watched    bool     `json:"watched"`
	Missed     bool     `json:"missed"`
	Covered    bool     `json:"covered"`
	Entry      string   `json:"entry"`
	OneLine    bool     `json:"oneLine"`
	Boxes      int      `json:"boxes"`
	Asks       bool     `json:"asks"`
	Zone       bool     `json:"zone"`
	Relabelled bool     `json:"relabelled"`
	Parts      []string `json:"parts"`
	Taken      int      `json:"taken"`
	Same       bool     `json:"same"`
	Lead       struct {
		X float64 `json:"x"`
		Y float64 `json:"y"`
	} `json:"lead"`
	Password bool   `json:"password"`
	Value    string `json:"value"`
	Note     string `json:"note"`
}

// Box is a rectangle in a document's viewport, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	// ScrollY is how far the document was scrolled then, if that is known.
	ScrollY *float64 `json:"scrollY"`
}

// Pending is a call that was sent.
type Pending struct {
	reply devtools.Reply[runtime.CallFunctionOnResult]
}

// handle is an argument that refers to an object in the page.
type handle runtime.RemoteObjectID

// params sends the plain arguments as one list, since the protocol's encoder leaves out an empty one. Handles come last.
func (d *Document) params(name string, args ...any) runtime.CallFunctionOnParams {
	plain := []any{name}
	arguments := []*runtime.CallArgument{{}}
	for _, arg := range args {
		if h, isHandle := arg.(handle); isHandle {
			arguments = append(arguments, &runtime.CallArgument{ObjectID: runtime.RemoteObjectID(h)})
		} else {
			plain = append(plain, arg)
		}
	}
	arguments[0].Value, _ = json.Marshal(plain) // Only a number that is not finite fails, and then the script does.
	return runtime.CallFunctionOnParams{
		FunctionDeclaration: callScript, Arguments: arguments, UniqueContextID: d.Context, ReturnByValue: new(true), AwaitPromise: new(true),
	}
}

// Send calls a function of js/api.js without waiting.
func (d *Document) Send(name string, args ...any) Pending {
	return Pending{devtools.Send(d.Target, runtime.CallFunctionOn, d.params(name, args...))}
}

// Post calls a function whose answer does not matter.
func (d *Document) Post(name string, args ...any) {
	devtools.Post(d.Target, runtime.CallFunctionOn, d.params(name, args...))
}

// Call calls a function of js/api.js.
func (d *Document) Call(ctx context.Context, name string, args ...any) (Result, error) {
	return d.Send(name, args...).Wait(ctx)
}

// Wait returns the call's result.
func (p Pending) Wait(ctx context.Context) (Result, error) {
	var r Result
	err := p.into(ctx, &r)
	return r, err
}

func (p Pending) into(ctx context.Context, result any) error {
	object, err := p.object(ctx)
	if err != nil || len(object.Value) == 0 {
		return err
	}
	return devtools.Decode(object.Value, result)
}

func (p Pending) object(ctx context.Context) (*runtime.RemoteObject, error) {
	res, err := p.reply.Wait(ctx)
	if err != nil {
		return nil, asReplaced(err)
	}
	if e := res.ExceptionDetails; e != nil && e.Exception != nil {
		return nil, fmt.Errorf("a page script failed: %.300s", e.Exception.Description)
	}
	return res.Result, nil
}

// asReplaced explains the protocol's refusal of a well-formed call, which means that its context is gone.
func asReplaced(err error) error {
	if _, refused := errors.AsType[*cdproto.Error](err); refused {
		return fmt.Errorf("%w (%w)", ErrReplaced, err)
	}
	return err
}

// resolve returns handles, in our world, for those of the nodes that still exist.
func (d *Document) resolve(ctx context.Context, nodes ...cdp.BackendNodeID) []any {
	replies := make([]devtools.Reply[dom.ResolveNodeResult], len(nodes))
	for i, id := range nodes {
		replies[i] = devtools.Send(d.Target, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: id, ExecutionContextID: d.ContextID, ObjectGroup: World})
	}
	var handles []any
	for _, reply := range replies {
		if res, err := reply.Wait(ctx); err == nil && res.Object.ObjectID != "" {
			handles = append(handles, handle(res.Object.ObjectID))
		}
	}
	return handles
}

// CallWith is Call with a node as the last argument, if it still exists.
func (d *Document) CallWith(ctx context.Context, node cdp.BackendNodeID, name string, args ...any) (Result, error) {
	defer d.release()
	return d.Call(ctx, name, append(args, d.resolve(ctx, node)...)...)
}

func (d *Document) release() {
	devtools.Post(d.Target, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: World})
}

// NameFrames tells the scripts which element holds each child frame. A frame
// that cannot be named is later reported as unread.
func (d *Document) NameFrames(ctx context.Context, children []cdp.FrameID) {
	named := make(map[cdp.FrameID]bool, len(children))
	owners := map[cdp.FrameID]devtools.Reply[dom.GetFrameOwnerResult]{}
	for _, child := range children {
		if named[child] = d.named[child]; !named[child] {
			owners[child] = devtools.Send(d.Target, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: child})
		}
	}
	for child, reply := range owners {
		if owner, err := reply.Wait(ctx); err == nil {
			for _, element := range d.resolve(ctx, owner.BackendNodeID) {
				d.Post("nameFrame", child, element)
				d.release()
				named[child] = true
			}
		}
	}
	d.named = named
}

// maxSuspects is how many elements are examined for a closed root at a time.
const maxSuspects = 2000

// openClosedRoots hands the scripts the closed shadow roots among their
// suspects, and reports whether there were any.
func (d *Document) openClosedRoots(ctx context.Context) (bool, error) {
	defer d.release()
	p := d.params("listSuspects", maxSuspects)
	p.ReturnByValue, p.ObjectGroup = nil, World
	p.SerializationOptions = &runtime.SerializationOptions{
		Serialization:        "deep",
		AdditionalParameters: []byte(`{"includeShadowTree":"all","maxNodeDepth":0}`),
	}
	list, err := Pending{devtools.Send(d.Target, runtime.CallFunctionOn, p)}.object(ctx)
	if err != nil || list.DeepSerializedValue == nil {
		return false, err
	}
	var hosts []struct {
		Value struct {
			ShadowRoot *struct {
				Value struct {
					ID cdp.BackendNodeID `json:"backendNodeId"`
				} `json:"value"`
			} `json:"shadowRoot"`
		} `json:"value"`
	}
	if err := devtools.Decode(list.DeepSerializedValue.Value, &hosts); err != nil {
		return false, err
	}
	var roots []cdp.BackendNodeID
	for _, host := range hosts {
		if root := host.Value.ShadowRoot; root != nil {
			roots = append(roots, root.Value.ID)
		}
	}
	d.Post("adoptRoots", append([]any{len(hosts)}, d.resolve(ctx, roots...)...)...)
	return len(roots) > 0, nil
}
