package page

import (
	"context"

	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// Storage is what an origin keeps in the browser.
type Storage struct {
	// JSON is the origin's entry in Playwright's storage state. It is text, so that objects keep the order of their keys.
	JSON string `json:"json"`
	// LeftOut names what could not be copied.
	LeftOut []string `json:"leftOut"`
}

// FillStorage stores an entry of a storage state in the document's origin, and names what it could not.
func (d *Document) FillStorage(ctx context.Context, entry string) (leftOut []string, err error) {
	filled, err := d.callStorage(ctx, "fillStorage", entry)
	return filled.LeftOut, err
}

// CopyStorage returns the local storage and the databases of the document's origin.
func (d *Document) CopyStorage(ctx context.Context) (Storage, error) {
	return d.callStorage(ctx, "copyStorage", nil)
}

func (d *Document) callStorage(ctx context.Context, function string, argument any) (result Storage, err error) {
	reply := devtools.Send(d.Target, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "(argument) => {" + script("clone", "storage") + "return " + function + "(argument) }",
		Arguments:           []*runtime.CallArgument{plainArgument(argument)},
		UniqueContextID:     d.Context, ReturnByValue: new(true), AwaitPromise: new(true),
	})
	err = Pending{reply}.into(ctx, &result)
	return result, err
}
