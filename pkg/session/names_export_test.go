package session

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// BrowserNames returns, by id, the names that Chromium's accessibility tree gives the controls of the last reading.
func (s *Session) BrowserNames(ctx context.Context) (map[string]string, error) {
	names := map[string]string{}
	for _, part := range s.reader.parts {
		var ids []string
		locals := []int{}
		for _, c := range s.reader.shown.Controls {
			if local, here := part.doc.Local(c.ID); here {
				ids, locals = append(ids, c.ID), append(locals, local)
			}
		}
		list, _ := json.Marshal(locals)
		res, err := devtools.Call(ctx, part.doc.Target, runtime.Evaluate, runtime.EvaluateParams{
			Expression: fmt.Sprintf("jev.elementsOf(%s)", list), UniqueContextID: part.doc.Context,
			SerializationOptions: &runtime.SerializationOptions{Serialization: "deep"},
		})
		if err != nil {
			return nil, err
		}
		var elements []struct{ Value struct{ BackendNodeID int } }
		if err := json.Unmarshal(res.Result.DeepSerializedValue.Value, &elements); err != nil {
			return nil, err
		}
		raw, err := devtools.Call(ctx, part.doc.Target, cdp.Command[map[string]any, devtools.Raw]{Method: accessibility.CommandGetFullAXTree}, map[string]any{"frameId": part.frame})
		if err != nil {
			return nil, err
		}
		var tree struct {
			Nodes []struct {
				BackendDOMNodeID int
				Name             struct{ Value string }
			}
		}
		if err := json.Unmarshal(raw, &tree); err != nil {
			return nil, err
		}
		byNode := map[int]string{}
		for _, node := range tree.Nodes {
			byNode[node.BackendDOMNodeID] = node.Name.Value
		}
		for i, el := range elements {
			names[ids[i]] = byNode[el.Value.BackendNodeID]
		}
	}
	return names, nil
}
