package page

import (
	"context"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Picker is a combobox, listbox or menu as the last reading found it; see js/types.d.ts.
type Picker struct {
	Options []PickerOption `json:"options"`
	Shown   []string       `json:"shown"`
	Search  int            `json:"search"`
	Query   string         `json:"query"`
	Pane    int            `json:"pane"`

	Open      bool `json:"open"`
	Standing  bool `json:"standing"`
	Announced bool `json:"announced"`
	Layered   bool `json:"layered"`
	Pending   bool `json:"pending"`
}

// PickerOption is an option that is a control of the page.
type PickerOption struct {
	observe.Option
	Local  int  `json:"id"`
	Marked bool `json:"marked"`
	Opens  bool `json:"opens"`
}

// Picker describes the widget that was last inspected.
func (d *Document) Picker(ctx context.Context) (p Picker, err error) {
	err = d.Send("listOptions").into(ctx, &p)
	return p, err
}
