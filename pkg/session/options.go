// Package session drives Chromium. A [Session] is one isolated browser context, with its
// own cookies, tabs, logs and recordings. It is a run.Surface, so run.Do can carry out a task in it.
//
// [Open] starts a browser with one session. [Launch] starts a browser that several sessions share.
// Both need a browser that is already installed: this package downloads none.
package session

import (
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// BrowserOptions says which browser to use.
type BrowserOptions struct {
	// Path is the browser's executable. If it is empty, an installed one is found.
	Path string
	// Args are more flags for the browser.
	Args []string
	// CDPURL is the DevTools address of a running browser to use instead. That
	// browser is left running.
	CDPURL string
	// Headful shows a window.
	Headful bool
	// ProfileDir keeps the profile in this folder. By default it is temporary.
	ProfileDir string
}

// Options configures a Session. The zero value opens any http or https page in
// an installed browser, and records nothing.
type Options struct {
	Browser BrowserOptions
	// Width and Height are the viewport, by default 1280 by 720.
	Width, Height int
	// AllowedOrigins are the patterns of where pages and frames may navigate,
	// and ResourceOrigins of where else they may load from. Nil means anywhere;
	// an empty list means nowhere.
	AllowedOrigins, ResourceOrigins []string
	// DevOrigins are the patterns of the user's own origins, and by default there are none. Only there do
	// evaluate, mock, js checks, the bodies of requests, service workers, the clipboard and DevDownloadDir work.
	DevOrigins []string
	// InsecureOrigins may have a certificate that does not verify.
	InsecureOrigins []string
	// AllowFiles admits file: pages.
	AllowFiles bool
	// Proxy is a proxy's address. If it is empty, the usual variables apply.
	Proxy string
	// StorageState is a file of cookies and storage, as Playwright saves it.
	StorageState string
	// LoginDir is where a save_login action keeps such a file, as NAME.json. If it is empty, that is refused.
	LoginDir string
	// Credentials answer HTTP authentication, and Headers are added to requests.
	Credentials []Credentials
	Headers     []Header
	// DownloadDir receives the downloads of every origin.
	DownloadDir string
	// DevDownloadDir returns the folder for those of DevOrigins, if there is no DownloadDir. With neither, downloads are refused.
	DevDownloadDir func() (string, error)
	// VideoDir receives a recording of each tab. If it is empty, none is made.
	VideoDir string
	// ShowCursor and ShowClicks mark the pointer while anyone can see the page:
	// in a recording, a window or Watch.
	ShowCursor, ShowClicks bool
	// Redact takes secrets out of log entries.
	Redact func(string) string
}

// Credentials are a name and a password for some origins.
type Credentials struct {
	Username, Password string
	// Allows reports whether they may be sent to an origin. If it is nil, they are sent nowhere.
	Allows func(origin string) bool
}

// Header is a request header for some origins.
type Header struct {
	Name, Value string
	// Allows is as in [Credentials].
	Allows func(origin string) bool
}

// State is what is known of a session without asking the page.
type State struct {
	URL, Title    string
	Tabs          []TabInfo
	StartedAt     time.Time
	Width, Height int
	// Dialog is the active tab's open dialog, if any.
	Dialog *observe.Dialog
	// Crashed reports that the active tab's page has crashed. The next action or reading replaces it.
	Crashed bool
}

// TabInfo describes an open tab.
type TabInfo struct {
	Index int    `json:"index"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

const (
	// startTimeout bounds a browser's or a context's start.
	startTimeout = 45 * time.Second
	// answerTimeout is how long a page may take over one call before it counts as hung.
	answerTimeout = 10 * time.Second
	// navigationTimeout is how long a server may take to begin a page.
	navigationTimeout = 30 * time.Second
	// settleCap is the longest wait for the work that an action caused.
	settleCap = 3 * time.Second
	// closeTimeout bounds each step of closing.
	closeTimeout = 3 * time.Second

	// maxEvictions is how many tabs may be closed to make room between two actions.
	// Without it, a popup that opens a popup would never end.
	maxEvictions = 3
	// strayWait is how long a request waits for its frame to become known, and maxStrays how many may.
	strayWait = 500 * time.Millisecond
	maxStrays = 256

	maxTabs     = 20
	maxFrames   = 40
	maxEvents   = 20
	maxRequests = 5000
)
