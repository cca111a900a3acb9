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

var weakensSandbox = regexp.MustCompile(`^--?((no|disable)-[a-z-]*sandbox|single-process)`)

// checkBrowser starts the browser as a run would, which also tries its sandbox.
func checkBrowser(ctx context.Context, s config.Settings) []Finding {
	untried := sandbox.found(Skipped, "no browser was started")
	opts := s.SessionOptions()
	if opts.Browser.CDPURL != "" {
		if err := tryBrowser(ctx, opts); err != nil {
			return []Finding{browser.found(Fail, "%v; start that browser, or remove browser.cdpUrl to use an installed one", err), untried}
		}
		return []Finding{browser.found(OK, "the one at browser.cdpUrl answers"), untried}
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
	switch err := tryBrowser(ctx, opts); {
	case err == nil:
		return []Finding{browser.found(OK, "%s starts and shows a page", path), checkSandbox(opts.Browser.Args)}
	case strings.Contains(err.Error(), sandboxFault):
		return []Finding{browser.found(OK, "%s is installed", path), sandbox.found(Fail, "%v", err)}
	default:
		return []Finding{browser.found(Fail, "%s: %v", path, err), untried}
	}
}

func tryBrowser(ctx context.Context, opts session.Options) error {
	page, err := session.Open(ctx, opts)
	if err != nil {
		return err
	}
	_, err = page.Observe(ctx)
	return errors.Join(err, page.Close())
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
