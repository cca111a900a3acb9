package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp/device"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// kindsOfDevice has the device that stands for each kind.
var kindsOfDevice = map[string]string{"phone": "iphone 15", "mobile": "iphone 15", "iphone": "iphone 15", "android": "pixel 5", "tablet": "ipad"}

// findDevice returns the device of a name, or else the newest of its make. "desktop" and "" are no device.
func findDevice(name string) (found device.Info, isExact bool, _ error) {
	words := strings.Fields(strings.ToLower(name))
	if len(words) == 0 || words[0] == "desktop" {
		return found, true, nil
	}
	bare := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), " ", "") }
	wanted := bare(cmp.Or(kindsOfDevice[bare(name)], name))
	for d := device.BlackberryPlayBook; d <= device.MotoG4landscape; d++ {
		info := d.Device()
		if bare(info.Name) == wanted {
			return info, wanted == bare(name), nil
		}
		if strings.HasPrefix(strings.ToLower(info.Name), words[0]+" ") && info.Landscape == slices.Contains(words, "landscape") {
			found = info
		}
	}
	if found.Name == "" {
		return found, false, fmt.Errorf("%.40q is unknown; use phone, tablet, desktop, or a name such as iPhone 15, iPhone SE, Pixel 5 or iPad Pro", name)
	}
	return found, false, nil
}

// endTouch is kept for when it is needed, since a headless browser then forgets the mouse that its flags gave
// it, until the tab leaves its site.
func (ts *tabSet) endTouch() {
	for _, t := range ts.list {
		devtools.Post(t.target, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{})
		t.lostMouse = !ts.audience.window
	}
	if !ts.audience.window {
		ts.tell("the page's styles see no mouse (hover: none) until the next navigate")
	}
}

// regainMouse takes a tab that has lost it through an empty page of no site.
func (t *tab) regainMouse(ctx context.Context) error {
	var lost bool
	t.locked(func() { lost, t.isScratch, t.lostMouse = t.lostMouse, t.lostMouse, false })
	if !lost {
		return nil
	}
	defer t.locked(func() { t.isScratch = false })
	if err := t.load(ctx, "data:text/html,"); err != nil {
		return err
	}
	_, err := t.document(ctx)
	return err
}
