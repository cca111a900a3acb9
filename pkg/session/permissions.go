package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/browser"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

var (
	// openPermissions give a page nothing of the user's, so emulate grants them on every origin.
	openPermissions = []string{"geolocation", "notifications"}
	// clipboard is granted on the user's own origins from the start, and devices there by emulate.
	clipboard = []string{"clipboard-read", "clipboard-write"}
	devices   = []string{"camera", "microphone"}
)

// permissionsIn returns the permissions that a list names.
func (a *act) permissionsIn(list string) ([]string, error) {
	names := strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
	known := slices.Concat(openPermissions, clipboard, devices)
	for _, name := range names {
		switch {
		case !slices.Contains(known, name):
			return nil, fmt.Errorf("%.40q is not one of %s", name, strings.Join(known, ", "))
		case !slices.Contains(openPermissions, name) && a.tab.set.guard.dev == nil:
			return nil, fmt.Errorf("%s is granted only on the origins in the setting devOrigins, and there are none", name)
		case slices.Contains(devices, name) && a.tab.browser.profile == nil:
			return nil, fmt.Errorf("the %s of the browser at browser.cdpUrl may be a real one, so it is not granted", name)
		}
	}
	return names, nil
}

// grant gives an origin some permissions. An empty one stands for every origin.
func (ts *tabSet) grant(at string, names []string) {
	for _, name := range names {
		devtools.Post(ts.root, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: name}, Setting: "granted", Origin: at, BrowserContextID: ts.contextID,
		})
	}
}

// resetPermissions grants what is emulated now, and no more. The lock must be held.
func (ts *tabSet) resetPermissions() {
	devtools.Post(ts.root, browser.ResetPermissions, browser.ResetPermissionsParams{BrowserContextID: ts.contextID})
	emulated := ts.emulation.permissions
	ts.grant("", slices.DeleteFunc(slices.Clone(emulated), func(name string) bool { return !slices.Contains(openPermissions, name) }))
	for at := range ts.welcomed {
		ts.grant(at, slices.Concat(clipboard, emulated))
	}
}
