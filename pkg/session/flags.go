package session

import (
	"runtime"
	"slices"
	"strings"
)

const (
	disableFeatures = "--disable-features"
	enableFeatures  = "--enable-features"
	blinkSettings   = "--blink-settings"
)

var baseFlags = []string{
	// Nothing of its own: no first-run pages, services, updates or keychain.
	"--no-first-run", "--no-default-browser-check", "--no-startup-window", "--disable-background-networking",
	"--disable-component-update", "--disable-sync", "--disable-default-apps", "--disable-extensions",
	"--disable-component-extensions-with-background-pages", "--disable-breakpad", "--disable-client-side-phishing-detection",
	"--disable-search-engine-choice-screen", "--disable-field-trial-config", "--metrics-recording-only", "--no-pings",
	"--password-store=basic", "--use-mock-keychain", "--mute-audio", "--enable-automation", "--disable-domain-reliability",
	"--disable-features=Translate,MediaRouter,OptimizationHints,HttpsUpgrades,AutofillServerCommunication,PaintHolding,NetworkTimeServiceQuerying",
	// No switch stops the last component updates, or the question of who is signed in to Google. So they get an address that is on no network.
	"--component-updater=url-source=about:blank", `--gaia-config-contents={"urls":{"list_accounts_url":{"url":"about:blank"}}}`,
	// What Playwright has found that Google's and Microsoft's builds do besides.
	"--disable-features=AimEnabled,PreconnectToSearch,msForceBrowserSignIn,msEdgeUpdateLaunchServicesPreferredVersion",
	"--disable-updater-scheduler", "--disable-edgeupdater",
	// On macOS, each Chrome that is killed would leave a copy of itself on the disk.
	"--disable-features=MacAppCodeSignClone",
	// On Windows, Edge may otherwise start itself anew, without our pipe.
	"--edge-skip-compat-layer-relaunch",
	// These only cost time: hidden pages, a process for a context that we do not use, a new compositor for each page.
	"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,RenderDocument",
	// A screenshot then waits for one frame less, and still shows the latest.
	"--enable-features=CDPScreenshotNewSurface",
	// Pages behave the same whether or not anyone sees them.
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-ipc-flooding-protection", "--disable-hang-monitor", "--disable-popup-blocking", "--disable-prompt-on-repost",
	"--disable-back-forward-cache", "--disable-smooth-scrolling", "--allow-pre-commit-input", "--force-color-profile=srgb",
	// A page that is allowed a camera or a microphone never gets the user's.
	"--use-fake-device-for-media-stream",
	// A container's /dev/shm is often too small.
	"--disable-dev-shm-usage",
	// The headless shell has no site isolation unless it is asked for.
	"--site-per-process",
	// WebRTC's UDP would go around the guard. The shell reads the first flag, Chrome the second.
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
}

// flags returns our flags, and then the user's.
func flags(opts BrowserOptions) []string {
	ours := slices.Clone(baseFlags)
	if !opts.Headful {
		// Without a mouse, a headless browser tells pages that nothing can hover.
		ours = append(ours, "--headless", "--hide-scrollbars",
			"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	if runtime.GOOS == "linux" {
		// One process less to start. Elsewhere that process has a sandbox, which is worth more.
		ours = append(ours, "--enable-features=NetworkServiceInProcess2")
	}
	return joinLists(slices.Concat(ours, opts.Args))
}

// joinLists makes one flag of each kind of list, since the browser reads only the last.
// Of two items that name one thing, the later stays.
func joinLists(args []string) []string {
	var others []string
	lists := map[string][]string{}
	for _, arg := range args {
		flag, value, _ := strings.Cut(arg, "=")
		if !strings.HasPrefix(flag, "--") {
			flag = "-" + flag // The browser takes one dash for two.
		}
		if flag != disableFeatures && flag != enableFeatures && flag != blinkSettings {
			others = append(others, arg)
			continue
		}
		for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' }) {
			for kind := range lists {
				lists[kind] = slices.DeleteFunc(lists[kind], func(earlier string) bool { return itemName(earlier) == itemName(item) })
			}
			lists[flag] = append(lists[flag], item)
		}
	}
	var joined []string
	for _, flag := range []string{disableFeatures, enableFeatures, blinkSettings} {
		if len(lists[flag]) > 0 {
			joined = append(joined, flag+"="+strings.Join(lists[flag], ","))
		}
	}
	return append(joined, others...)
}

// itemName returns a feature's or a setting's name, without its trial, parameters or value.
func itemName(item string) string { return item[:strings.IndexAny(item+"=", "<.:=")] }
