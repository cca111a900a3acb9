package page

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

const (
	// codeName is what stacks call the caller's code, and codeGroup holds the objects that it makes.
	codeName  = "jev-evaluate"
	codeGroup = "jev-code"
	// The code begins on the first line of each form, so that its lines keep their numbers.
	asExpression = "(async function(el) { return (%s\n) })"
	asBody       = "(async function(el) { { %s\n} })"
	// asStatements has the value of its last statement, as in a console. So has withElement, to which lendElement hands the target.
	asStatements = "{ %s\n}"
	withElement  = "{ const el = globalThis.jevElement; void delete globalThis.jevElement; { %s\n} }"
	lendElement  = "function() { globalThis.jevElement = this }"
)

var (
	presentScript = script("present")
	codeLine      = regexp.MustCompile(codeName + `:(\d+):`)
)

// Value is what the caller's code returned.
type Value struct {
	JSON   string `json:"json"`
	Truthy bool   `json:"truthy"`
	// Cut says that a text or a list was too long for all of it to be in JSON.
	Cut bool `json:"cut"`
}

// Thrown is what the caller's code threw.
type Thrown struct {
	// Message has the stack of an Error.
	Message string
	// Line counts the code's lines from 1, and is 0 if it is not known.
	Line int
	// Unparsed says that none of the code ran.
	Unparsed bool
}

func (t *Thrown) Error() string { return t.Message }

// Run runs the caller's code in the page's own world, once: an expression, a function or statements.
// Its el is a node, unless that is 0. The error may be a *Thrown.
func (d *Document) Run(ctx context.Context, code string, node cdp.BackendNodeID) (Value, error) {
	defer devtools.Post(d.Target, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: codeGroup})
	element := new(runtime.CallArgument)
	if node != 0 {
		resolved, err := devtools.Call(ctx, d.Target, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ObjectGroup: codeGroup})
		if err != nil {
			return Value{}, asReplaced(err)
		}
		element.ObjectID = resolved.Object.ObjectID
	}
	begun, isWrapped, err := d.begin(ctx, code, element.ObjectID)
	if err != nil {
		return Value{}, err
	}
	arguments := []*runtime.CallArgument{
		{ObjectID: begun.ObjectID, Value: begun.Value, UnserializableValue: begun.UnserializableValue}, plainArgument(isWrapped), plainArgument(code), element,
	}
	res, err := devtools.Call(ctx, d.Target, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: presentScript, Arguments: arguments, UniqueContextID: d.PageContext,
		ReturnByValue: new(true), AwaitPromise: new(true), UserGesture: new(true), ObjectGroup: codeGroup,
	})
	if err != nil {
		return Value{}, asReplaced(err)
	}
	if res.ExceptionDetails != nil {
		return Value{}, thrownBy(res.ExceptionDetails)
	}
	var value Value
	return value, devtools.Decode(res.Result.Value, &value)
}

// begin finds the form that the code has. It returns a function that wraps it or, for statements
// with no return, runs them and returns their value.
func (d *Document) begin(ctx context.Context, code string, element runtime.RemoteObjectID) (_ *runtime.RemoteObject, isWrapped bool, _ error) {
	wrapped, thrown, err := d.evaluate(ctx, asExpression, strings.TrimRight(code, "; \t\r\n"))
	if thrown == nil {
		return wrapped, true, err
	}
	wrapped, thrown, err = d.evaluate(ctx, asBody, code)
	if err != nil {
		return nil, false, err
	}
	if thrown != nil {
		thrown.Unparsed, thrown.Line = true, min(thrown.Line, strings.Count(code, "\n")+1)
		return nil, false, thrown
	}
	form := asStatements
	if element != "" {
		form = withElement
		devtools.Post(d.Target, runtime.CallFunctionOn, runtime.CallFunctionOnParams{FunctionDeclaration: lendElement, ObjectID: element})
	}
	value, thrown, err := d.evaluate(ctx, form, code)
	switch {
	case thrown == nil:
		return value, false, err
	case thrown.Message == "SyntaxError: Illegal return statement": // With no stack, it is the parser's.
		devtools.Post(d.Target, runtime.Evaluate, runtime.EvaluateParams{Expression: fmt.Sprintf(form, ""), UniqueContextID: d.PageContext})
		return wrapped, true, nil
	}
	return nil, false, thrown
}

func (d *Document) evaluate(ctx context.Context, form, code string) (*runtime.RemoteObject, *Thrown, error) {
	res, err := devtools.Call(ctx, d.Target, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf(form, code) + "\n//# sourceURL=" + codeName, UniqueContextID: d.PageContext,
		ReplMode: new(form == asStatements || form == withElement), UserGesture: new(true), ObjectGroup: codeGroup,
	})
	if err != nil {
		return nil, nil, asReplaced(err)
	}
	if res.ExceptionDetails != nil {
		return nil, thrownBy(res.ExceptionDetails), nil
	}
	return res.Result, nil, nil
}

func plainArgument(value any) *runtime.CallArgument {
	encoded, _ := jsonv2.Marshal(value, jsontext.AllowInvalidUTF8(true)) // A text or a switch always encodes.
	return &runtime.CallArgument{Value: encoded}
}

func thrownBy(details *runtime.ExceptionDetails) *Thrown {
	thrown := &Thrown{Message: details.Text}
	if e := details.Exception; e != nil {
		thrown.Message = e.Description + string(e.Value)
		if e.Type == "number" {
			thrown.Message = e.Description
		}
		if e.Subtype != "error" && e.Preview != nil {
			for _, p := range e.Preview.Properties {
				value, _, isCut := strings.Cut(p.Value, "…") // The browser cuts a text in its middle, where a secret could be.
				if isCut {
					value = "…"
				}
				thrown.Message += fmt.Sprintf(" %s: %s;", p.Name, value)
			}
		}
	}
	if found := codeLine.FindStringSubmatch(thrown.Message); found != nil {
		_, _ = fmt.Sscan(found[1], &thrown.Line) // It is all digits.
	} else if details.Text == "Uncaught" { // A promise that was rejected has no place.
		thrown.Line = int(details.LineNumber) + 1
	}
	return thrown
}
