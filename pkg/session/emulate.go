package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp/device"
	"golang.org/x/text/language"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// emulated is what a session's pages are made to believe. It is guarded by the monitor's lock.
type emulated struct {
	// options are those of all emulate actions since the last reset. They are nil before the first.
	options     map[string]string
	device      device.Info
	place       emulation.SetGeolocationOverrideParams
	permissions []string
	// userAgent is the browser's own, and width and height are the viewport from before the device.
	userAgent     string
	width, height int
}

// slowNetwork is about a poor 4G connection: 560 ms a request, 1.4 Mbit/s down and 0.7 up.
var slowNetwork = network.Conditions{Latency: 560, DownloadThroughput: 180_000, UploadThroughput: 84_000}

func init() { onBrowser((*act).emulate, action.Emulate) }

func (a *act) emulate(ctx context.Context) error {
	t, ts := a.tab, a.tab.set
	var next emulated
	ts.locked(func() { next = ts.emulation })
	if err := a.reckon(&next); err != nil {
		return fmt.Errorf("%w: options.%w", action.ErrRefused, err)
	}
	if err := a.armPage(ctx); err != nil {
		return err
	}
	asking, done := t.bound(ctx, answerTimeout)
	defer done()
	version, err := devtools.Call(asking, ts.root, browser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	next.userAgent = version.UserAgent
	if zone := a.Options["timezone"]; zone != "" {
		// Only the browser knows which it has, and it says so only of a page's first.
		r, err := t.call(asking, a.doc, "nameTimeZone", zone)
		if err != nil {
			return err
		}
		if r.Value == "" {
			return fmt.Errorf("%w: options.timezone: %.60q is not a time zone such as America/New_York", action.ErrRefused, zone)
		}
		next.options["timezone"] = r.Value
	}
	a.sent = true
	var replies []awaited
	ts.locked(func() { replies = ts.setEmulation(next, a.Options["device"] != "") })
	awaitAll(asking, replies)
	return nil
}

// reckon lays the action's options over the earlier ones, or with none resets them.
func (a *act) reckon(e *emulated) (err error) {
	options := map[string]string{}
	if len(a.Options) > 0 {
		maps.Copy(options, e.options)
		maps.Copy(options, a.Options)
	}
	e.options, e.place = options, emulation.SetGeolocationOverrideParams{}
	var isExact bool
	if e.device, isExact, err = findDevice(options["device"]); err != nil {
		return fmt.Errorf("device: %w", err)
	}
	if a.Options["device"] != "" && !isExact {
		a.note("the device is %s, %d by %d", e.device.Name, e.device.Width, e.device.Height)
	}
	if options["locale"] != "" {
		tag, err := language.Parse(options["locale"])
		if err != nil {
			return fmt.Errorf("locale: %.40q is not a locale such as de-DE", options["locale"])
		}
		options["locale"] = tag.String()
	}
	if e.permissions, err = a.permissionsIn(options["permissions"]); err != nil {
		return fmt.Errorf("permissions: %w", err)
	}
	if options["geolocation"] == "" {
		return nil
	}
	var latitude, longitude float64
	_, err = fmt.Sscanf(strings.ReplaceAll(options["geolocation"], ",", " "), "%g %g", &latitude, &longitude)
	if err != nil || !(math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180) {
		return errors.New(`geolocation: write it as "latitude,longitude", as in "48.85,2.35"`)
	}
	e.place = emulation.SetGeolocationOverrideParams{Latitude: &latitude, Longitude: &longitude, Accuracy: new(10.0)}
	e.permissions = append(e.permissions, "geolocation")
	return nil
}

// setEmulation applies an emulation to every target, and returns what to wait for. The lock must be held.
func (ts *tabSet) setEmulation(next emulated, resizes bool) (replies []awaited) {
	wasDevice, isDevice := ts.emulation.device.Name != "", next.device.Name != ""
	if !wasDevice {
		next.width, next.height = ts.width, ts.height
	}
	if isDevice && resizes {
		ts.width, ts.height = int(next.device.Width), int(next.device.Height)
	} else if !isDevice {
		ts.width, ts.height = next.width, next.height
	}
	if ts.emulation.device.Touch && !next.device.Touch {
		ts.endTouch()
	}
	regrants := !slices.Equal(next.permissions, ts.emulation.permissions)
	ts.emulation = next
	if regrants {
		ts.resetPermissions()
	}
	for session, t := range ts.byTarget {
		to := ts.root.Child(session)
		next.apply(to, to == t.target)
		if to == t.target {
			replies = append(replies, awaitable(devtools.Send(to, emulation.SetDeviceMetricsOverride, ts.metrics())))
		}
	}
	for session := range ts.workers {
		next.applyToWorker(ts.root.Child(session))
	}
	return replies
}

// apply sets up a tab's own target, or that of one of its frames. An empty value ends an override.
func (e *emulated) apply(to devtools.Target, isTab bool) {
	if e.options == nil {
		return
	}
	motion := e.options["reducedMotion"]
	motion = cmp.Or(map[string]string{"true": "reduce", "false": "no-preference"}[motion], motion)
	devtools.Post(to, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: e.options["colorScheme"]}, {Name: "prefers-reduced-motion", Value: motion},
	}})
	devtools.Post(to, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: e.options["timezone"]})
	devtools.Post(to, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: e.options["locale"]})
	e.applyToWorker(to)
	if !isTab {
		return
	}
	if e.device.Touch {
		devtools.Post(to, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	}
	if slices.Contains(e.permissions, "geolocation") {
		devtools.Post(to, emulation.SetGeolocationOverride, e.place) // With no place it is unknown, and never the user's real one.
	} else {
		devtools.Post(to, emulation.ClearGeolocationOverride, cdp.Empty{})
	}
}

// applyToWorker sets what a worker has too: its requests' headers, and the network.
func (e *emulated) applyToWorker(to devtools.Target) {
	if e.options == nil {
		return
	}
	agent := emulation.SetUserAgentOverrideParams{UserAgent: e.device.UserAgent, AcceptLanguage: e.options["locale"]}
	if agent.AcceptLanguage != "" {
		agent.UserAgent = cmp.Or(agent.UserAgent, e.userAgent)
	}
	devtools.Post(to, emulation.SetUserAgentOverride, agent)
	conditions := network.Conditions{DownloadThroughput: -1, UploadThroughput: -1, Offline: e.options["network"] == "offline"}
	rules := []*network.Conditions{}
	if e.options["network"] == "slow" {
		conditions = slowNetwork
	}
	if conditions.Offline || conditions == slowNetwork {
		rules = append(rules, &conditions)
	}
	devtools.Post(to, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: rules, EmulateOfflineServiceWorker: &conditions.Offline,
	})
	devtools.Post(to, network.OverrideNetworkState, network.OverrideNetworkStateParams{
		Offline: conditions.Offline, Latency: conditions.Latency, DownloadThroughput: conditions.DownloadThroughput, UploadThroughput: conditions.UploadThroughput,
	})
}
