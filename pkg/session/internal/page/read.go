package page

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
)

// maxClosedDepth is how many closed roots may lie one inside another.
const maxClosedDepth = 6

// Area is a rectangle in a frame's CSS pixels.
type Area struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

// Frame is an embedded document's place in its parent's reading.
type Frame struct {
	ID      cdp.FrameID `json:"frame"`
	Group   int         `json:"group"`
	Passage int         `json:"passage"`
	Control int         `json:"control"`
	Clip    Area        `json:"clip"`
	Cover   string      `json:"cover"`
	// Origin is where its content starts in the parent's viewport.
	Origin spot `json:"origin"`
	// Mark is the scripts' number for its place in the text, and span that place.
	Mark int `json:"mark"`
	span int
}

// Reading is one document's part of an observation. It is never changed.
type Reading struct {
	observe.Observation
	Frames []Frame
}

// snapshot mirrors Snapshot in js/types.d.ts.
type snapshot struct {
	Title   string `json:"title"`
	Groups  []int  `json:"groups"`
	Details map[int]struct {
		Label   string       `json:"label"`
		Part    observe.Part `json:"part"`
		ID      int          `json:"id"`
		Column  int          `json:"column"`
		Columns int          `json:"columns"`
		Rows    int          `json:"rows"`
		Heads   bool         `json:"heads"`
		Foots   bool         `json:"foots"`
	} `json:"details"`
	Texts    []string       `json:"texts"`
	Passages []int          `json:"passages"`
	Shown    map[int]string `json:"shown"`
	Runs     string         `json:"runs"`
	Origin   string         `json:"origin"`
	Pictures []struct {
		Text string `json:"text"`
		At   *spot  `json:"at"`
	} `json:"pictures"`
	Matches []struct {
		ID        int   `json:"id"`
		Selectors []int `json:"selectors"`
	} `json:"matches"`
	Controls []wireControl   `json:"controls"`
	Forms    []*observe.Form `json:"forms"`
	Panes    []struct {
		ID   int    `json:"id"`
		Name string `json:"name"`
		Up   bool   `json:"up"`
		Down bool   `json:"down"`
	} `json:"panes"`
	Frames   []Frame  `json:"frames"`
	Notes    []string `json:"notes"`
	Overlay  string   `json:"overlay"`
	Scrolled bool     `json:"scrolled"`
	Back     bool     `json:"back"`
	Busy     bool     `json:"busy"`
	Revision int      `json:"revision"`
	Suspects int      `json:"suspects"`
}

type spot struct {
	X int `json:"x"`
	Y int `json:"y"`
}

type wireControl struct {
	ID          int              `json:"i"`
	Role        string           `json:"r"`
	Name        string           `json:"n"`
	Can         observe.Ability  `json:"a"`
	Group       int              `json:"g"`
	Passage     int              `json:"p"`
	Href        string           `json:"h"`
	InView      bool             `json:"view"`
	Value       string           `json:"value"`
	Placeholder string           `json:"placeholder"`
	Aliases     []string         `json:"aliases"`
	Style       string           `json:"style"`
	At          *spot            `json:"at"`
	Focused     bool             `json:"focused"`
	States      []string         `json:"states"`
	Options     []observe.Option `json:"options"`
	Field       string           `json:"field"`
	Form        int              `json:"form"`
	Cover       string           `json:"cover"`
	Disabled    bool             `json:"disabled"`
	Password    bool             `json:"password"`
	Guessed     bool             `json:"guessed"`
	Submits     bool             `json:"submits"`
}

var lastDocument atomic.Int64

// kinds lists the group kinds as js/groups.js numbers them.
var kinds = []observe.GroupKind{
	observe.Box, observe.Row, observe.Cell, observe.Table, observe.Item, observe.List,
	observe.Card, observe.Section, observe.Nav, observe.Modal, observe.Code, observe.Frame,
}

// Read reads the document. clip is what its parent shows of it, or nil for a
// tab's own document. A large page that has not changed is not read again.
// What the selectors match is marked; they must be valid.
func (d *Document) Read(ctx context.Context, clip *Area, selectors []string) (*Reading, error) {
	devtools.Post(d.Target, runtime.Evaluate, runtime.EvaluateParams{
		Expression: lendScript, UniqueContextID: d.PageContext, IncludeCommandLineAPI: new(true), Silent: new(true),
	})
	held := d.last
	d.last = nil // If this call is abandoned, the script will be ahead of us.
	for depth := 0; ; depth++ {
		var encoded string
		if err := d.Send("read", clip, held != nil, selectors).into(ctx, &encoded); err != nil {
			return nil, err
		}
		if encoded == "" {
			d.last = held
			return held, nil
		}
		var snap snapshot
		if err := devtools.Decode([]byte(encoded), &snap); err != nil {
			return nil, err
		}
		if snap.Suspects > 0 && depth < maxClosedDepth {
			if found, err := d.openClosedRoots(ctx); err != nil {
				return nil, err
			} else if found {
				continue
			}
		}
		d.last = d.reading(&snap, selectors)
		return d.last, nil
	}
}

func (d *Document) reading(snap *snapshot, selectors []string) *Reading {
	r := &Reading{Frames: snap.Frames}
	r.Title, r.Notes, r.Scrolled, r.Busy = snap.Title, snap.Notes, snap.Scrolled, snap.Busy
	r.Overlay = snap.Overlay
	if d.number == 0 {
		d.number = int(lastDocument.Add(1))
	}
	r.CanGoBack, r.Document, r.Revision = snap.Back, d.number, snap.Revision
	r.Groups = make([]observe.Group, len(snap.Groups)/4)
	for i := range r.Groups {
		g := snap.Groups[4*i:]
		r.Groups[i] = observe.Group{Kind: kinds[g[0]], Parent: g[1], From: g[2], To: g[3]}
	}
	for i, detail := range snap.Details {
		g := &r.Groups[i]
		g.Label, g.Part, g.Column = detail.Label, detail.Part, detail.Column
		g.Columns, g.Rows = detail.Columns, detail.Rows
		g.Heads, g.Foots = detail.Heads, detail.Foots
	}
	r.Matches = make([]observe.Match, len(snap.Matches))
	for i, match := range snap.Matches {
		for _, n := range match.Selectors {
			r.Matches[i].Selectors = append(r.Matches[i].Selectors, selectors[n])
		}
	}
	r.Passages = make([]observe.Passage, len(snap.Texts))
	for i, text := range snap.Texts {
		r.Passages[i] = observe.Passage{Text: text, Heading: snap.Passages[3*i+1], Group: snap.Passages[3*i+2]}
	}
	for i, part := range snap.Shown {
		if r.Passages[i].Shown = part; part == "" {
			r.Passages[i].Shown = r.Passages[i].Text
		}
	}
	forms := append([]*observe.Form{nil}, snap.Forms...)
	r.Controls = make([]observe.Control, len(snap.Controls))
	for i := range snap.Controls {
		w := &snap.Controls[i]
		if strings.HasPrefix(w.Href, "/") {
			w.Href = snap.Origin + w.Href
		}
		r.Controls[i] = observe.Control{
			Role: w.Role, Name: w.Name, Can: w.Can, Value: w.Value, States: w.States, Href: w.Href, Field: w.Field, Options: w.Options,
			Form: forms[w.Form], Origin: d.Origin, CoveredBy: w.Cover, Group: w.Group, Passage: w.Passage,
			InView: w.InView, Disabled: w.Disabled, Password: w.Password, Guessed: w.Guessed, Submits: w.Submits,
			Aliases: w.Aliases, Placeholder: w.Placeholder, Style: w.Style, At: (*observe.Point)(w.At), Focused: w.Focused,
		}
	}
	r.addSpans(snap)
	r.NameTwins()
	d.identify(r, snap)
	for _, p := range snap.Panes {
		pane := observe.Pane{Name: p.Name, Up: p.Up, Down: p.Down}
		if p.ID != 0 {
			pane.ID = d.node(p.ID).id
		}
		r.Panes = append(r.Panes, pane)
	}
	return r
}
