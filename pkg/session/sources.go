package session

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/network"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/sourcemaps"
)

const (
	maxSourceMap = 64 << 20
	// maxMapsKept is how many parsed maps a tab keeps, and maxPlaces how many lines of a stack are mapped.
	maxMapsKept = 8
	maxPlaces   = 10
	maxCodeLine = 100
)

// sources finds the source maps of a tab's scripts.
type sources struct {
	// turn is held during a look-up, and guards maps, which is by the hash of the script.
	turn sync.Mutex
	maps map[string]*sourcemaps.Map
	// scripts has an entry for each address or id that is being looked up. It is guarded by the monitor's lock.
	scripts map[string]*parsedScript
}

type parsedScript struct {
	ID     string `json:"scriptId"`
	URL    string `json:"url"`
	MapURL string `json:"sourceMapURL"`
	Hash   string `json:"hash"`
}

// onScript keeps a script that is being looked up. One that was loaded again replaces the older.
func (s *sources) onScript(script *parsedScript) {
	for _, key := range []string{script.URL, script.ID} {
		if _, wanted := s.scripts[key]; wanted {
			s.scripts[key] = script
		}
	}
}

// originals returns where some places in a target's scripts were written. A place's File is its script's
// address or id. Where there is no map it keeps its line, and gets its script's address.
func (t *tab) originals(ctx context.Context, in devtools.Target, places []sourcemaps.Place) []sourcemaps.Place {
	s := &t.sources
	s.turn.Lock()
	defer s.turn.Unlock()
	ctx, done := t.bound(ctx, settleCap)
	defer done()
	scripts := map[string]*parsedScript{}
	for _, p := range places {
		scripts[p.File] = nil
	}
	// The debugger lists every script as it starts. Left on, it would slow the page and stop at its debugger statements.
	t.locked(func() { s.scripts = scripts })
	listed := devtools.Send(in, debugger.Enable, debugger.EnableParams{})
	devtools.Post(in, debugger.Disable, cdp.Empty{})
	_, _ = listed.Wait(ctx) // What was not listed is left as it is.
	t.locked(func() { s.scripts = nil })

	if s.maps == nil || len(s.maps) >= maxMapsKept {
		s.maps = map[string]*sourcemaps.Map{}
	}
	places = slices.Clone(places)
	for i, p := range places {
		script := scripts[p.File]
		if script == nil {
			continue
		}
		if _, known := s.maps[script.Hash]; !known {
			s.maps[script.Hash] = t.loadMap(ctx, script.URL, script.MapURL)
		}
		p.File = script.URL
		places[i] = s.maps[script.Hash].Original(p)
	}
	return places
}

// loadMap returns the source map of the file at an address, or nil. One that is not inline is
// fetched only from that file's own origin, and only if that is local.
func (t *tab) loadMap(ctx context.Context, address, mapURL string) *sourcemaps.Map {
	if strings.HasPrefix(mapURL, "data:") {
		_, encoded, _ := strings.Cut(mapURL, ";base64,")
		content, _ := base64.StdEncoding.DecodeString(encoded) // What is not Base64 is no map either.
		return sourcemaps.Parse(address, content)
	}
	base, err := url.Parse(address)
	if err != nil || mapURL == "" {
		return nil
	}
	whole, err := base.Parse(mapURL)
	if err != nil || !t.set.guard.isLocal(address) || origin.Of(whole.String()) != origin.Of(address) {
		return nil
	}
	return sourcemaps.Parse(whole.String(), t.fetchMap(ctx, whole.String()))
}

// fetchMap has the browser fetch a map, so that it passes the session's guards. It returns nil on any failure.
func (t *tab) fetchMap(ctx context.Context, address string) (content []byte) {
	loaded, err := devtools.Call(ctx, t.target, network.LoadNetworkResource, network.LoadNetworkResourceParams{
		FrameID: t.main.id, URL: address, Options: &network.LoadNetworkResourceOptions{DisableCache: true, IncludeCredentials: true},
	})
	if err != nil || loaded.Resource.Stream == "" {
		return nil
	}
	stream := loaded.Resource.Stream
	defer devtools.Post(t.target, cdpio.Close, cdpio.CloseParams{Handle: stream})
	for len(content) <= maxSourceMap {
		chunk, err := devtools.Call(ctx, t.target, cdpio.Read, cdpio.ReadParams{Handle: stream, Size: 4 << 20})
		if err != nil {
			break
		}
		content = append(content, chunk.Data...)
		if chunk.EOF {
			return content
		}
	}
	return nil
}

// stackPlace matches the address, line and column that end a line of a stack.
var stackPlace = regexp.MustCompile(`(?m)^ +at (?:.*?[( ])??([a-z][\w+.-]*:\S+?|jev-evaluate):(\d+):(\d+)(\)?)$`)

// withOriginals returns an error's text with the places of its stack as they were written.
// On the user's own origins, the first that is in no library quotes its line.
func (t *tab) withOriginals(ctx context.Context, in devtools.Target, text string) string {
	found := slices.DeleteFunc(stackPlace.FindAllStringSubmatchIndex(text, maxPlaces), func(at []int) bool { return isLibrary(text[at[2]:at[3]]) })
	if len(found) == 0 {
		return text
	}
	places := make([]sourcemaps.Place, len(found))
	for i, at := range found {
		places[i].File = text[at[2]:at[3]]
		places[i].Line, _ = strconv.Atoi(text[at[4]:at[5]])
		places[i].Column, _ = strconv.Atoi(text[at[6]:at[7]])
	}
	var quotes bool
	t.locked(func() { quotes = t.set.guard.isDev(t.main.origin) })
	var out strings.Builder
	written := 0
	for i, p := range t.originals(ctx, in, places) {
		at := found[i]
		fmt.Fprintf(&out, "%s%s:%d:%d%s", text[written:at[2]], p.File, p.Line, p.Column, text[at[8]:at[9]])
		if quotes && p.Code != "" && !isLibrary(p.File) {
			out.WriteString(" `" + t.logs.cleanTo(p.Code, maxCodeLine) + "`")
			quotes = false
		}
		written = at[1]
	}
	return out.String() + text[written:]
}

func isLibrary(file string) bool {
	return strings.Contains(file, "node_modules/") || strings.Contains(file, ".vite/deps/")
}
