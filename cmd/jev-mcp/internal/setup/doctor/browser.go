package doctor

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/browserfind"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// sandboxFault is how a session's error says that the sandbox is the cause.
const sandboxFault = "sandbox could not start"

// video is checked only where a browser starts.
const video check = "video"

var weakensSandbox = regexp.MustCompile(`^--?((no|disable)-[a-z-]*sandbox|single-process)`)

// checkBrowser starts the browser as a run would, which also tries its sandbox and its recorder.
func checkBrowser(ctx context.Context, s config.Settings) []Finding {
	untried := sandbox.found(Skipped, "no browser was started")
	opts := s.SessionOptions()
	if opts.Browser.CDPURL != "" {
		seen, err := tryBrowser(ctx, opts, s.RecordVideo)
		if err != nil {
			return []Finding{browser.found(Fail, "%v; start that browser, or remove browser.cdpUrl to use an installed one", err), untried}
		}
		return slices.Concat([]Finding{browser.found(OK, "the one at browser.cdpUrl answers")}, seen, []Finding{untried})
	}

	var finder browserfind.Finder
	defer finder.Close()
	request := s.BrowserRequest()
	wouldDownload := request.Download.Enabled
	request.Download.Enabled = false
	path, err := finder.Find(ctx, request, nil)
	switch {
	case errors.Is(err, browserfind.ErrDisabled) && wouldDownload:
		return []Finding{checkDownload(request.Download), untried}
	case err != nil:
		return []Finding{browser.found(Fail, "%v", err), untried}
	}

	opts.Browser.Path = path
	seen, err := tryBrowser(ctx, opts, s.RecordVideo)
	switch {
	case err == nil:
		started := browser.found(OK, "%s starts and shows a page", path)
		return slices.Concat([]Finding{started}, checkLinks(path, s), seen, []Finding{checkSandbox(opts.Browser.Args)})
	case strings.Contains(err.Error(), sandboxFault):
		return []Finding{browser.found(OK, "%s is installed", path), sandbox.found(Fail, "%v", err)}
	default:
		return []Finding{browser.found(Fail, "%s: %v", path, err), untried}
	}
}

// tryBrowser shows a page. It finds what a run's first result would warn of, and whether there would be a video.
func tryBrowser(ctx context.Context, opts session.Options, recordVideo bool) (findings []Finding, err error) {
	if recordVideo {
		opts.VideoDir, err = os.MkdirTemp("", "jev-mcp-doctor-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(opts.VideoDir) }()
	}
	page, err := session.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	shown, err := page.Observe(ctx)
	if err == nil && recordVideo {
		_, _ = page.Screenshot(ctx) // It only makes sure that a picture has been drawn.
	}
	err = errors.Join(err, page.Close())
	if err != nil {
		return nil, err
	}
	noVideo := page.VideoErr()
	for _, event := range shown.Events {
		if noVideo == nil || !strings.HasSuffix(event, noVideo.Error()) {
			findings = append(findings, browser.found(Warn, "%s", event))
		}
	}
	switch {
	case noVideo != nil:
		findings = append(findings, video.found(Warn, "none was recorded: %v", noVideo))
	case recordVideo:
		findings = append(findings, video.found(OK, "the browser records it"))
	}
	return findings, nil
}

// checkLinks warns of a headless browser that macOS takes for the user's own.
func checkLinks(path string, s config.Settings) []Finding {
	if !s.Headless || !browserfind.TakesLinks(path) {
		return nil
	}
	cure := "to have a headless shell downloaded instead, unset browser.path and JEV_MCP_BROWSER, and leave browser.download.enabled on"
	if s.Browser.Path == "" && s.Browser.Download.Enabled {
		cure = "so the first run will download the headless shell of Chrome for Testing " + browserfind.Version + ", and use this app only if that fails"
	}
	return []Finding{browser.found(Warn, "while this app runs headless, macOS may hand it the links that you click, and they open nowhere; %s", cure)}
}

func checkDownload(opts browserfind.Download) Finding {
	address, err := opts.URL()
	if err != nil {
		return browser.found(Fail, "none is installed, and none can be downloaded (%v); install Chromium, Chrome or Edge", err)
	}
	return browser.found(Warn, "none is installed, so the first run will download Chrome for Testing %s from %s into %s; "+
		"to avoid that, install Chromium, Chrome or Edge, or set JEV_MCP_BROWSER", browserfind.Version, address.Host, browserfind.DownloadDir())
}

// checkSandbox describes the sandbox of a browser that has started.
func checkSandbox(args []string) Finding {
	if os.Geteuid() == 0 {
		return sandbox.found(Warn, "off, since Chromium has none for root; run as an ordinary user before you open sites that you do not trust")
	}
	if i := slices.IndexFunc(args, weakensSandbox.MatchString); i >= 0 {
		return sandbox.found(Warn, "off or weakened by %s; remove that from browser.args or JEV_MCP_BROWSER_ARGS", args[i])
	}
	return sandbox.found(OK, "on")
}
