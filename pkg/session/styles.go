package session

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"

	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/cascade"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/devtools"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/page"
	"github.com/jev-mcp/jev-mcp/pkg/session/internal/sourcemaps"
)

const maxSheets = 10000

var getMatchedStyles = cdp.Command[css.GetMatchedStylesForNodeParams, cascade.Matched]{Method: css.CommandGetMatchedStylesForNode}

// styles looks up the rules of the elements that a document's findings cite.
type styles struct {
	tab       *tab
	doc       *page.Document
	longhands map[string][]string
	sheets    map[cdp.StyleSheetID]*sheet
	cascades  map[cited]cascade.Cascade
	// failure is why a look-up failed, after which no other is made.
	failure error
}

type cited struct {
	element int
	pseudo  string
}

// sheet is a style sheet. All but its header is filled in when it is first cited.
type sheet struct {
	*css.StyleSheetHeader
	known bool
	// viteFile is the path in the project of the file that Vite made it from, and viteRoot what comes before that.
	viteFile, viteRoot string
	sourceMap          *sourcemaps.Map
}

// newStyles returns a look-up, which must be closed.
func (t *tab) newStyles(doc *page.Document) *styles {
	return &styles{tab: t, doc: doc, cascades: map[cited]cascade.Cascade{}}
}

// open turns on the DOM and CSS domains. They slow a page, so they are on only from the first look-up until close.
func (s *styles) open(ctx context.Context) error {
	s.sheets = map[cdp.StyleSheetID]*sheet{}
	devtools.Post(s.doc.Target, dom.Enable, dom.EnableParams{})
	// No node has an id until the document has been asked for.
	devtools.Post(s.doc.Target, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(0))})
	added, err := devtools.Enable[css.EventStyleSheetAdded](ctx, s.doc.Target, css.Enable, "CSS.styleSheetAdded", maxSheets)
	if err != nil {
		return err
	}
	for _, e := range added {
		s.sheets[e.Header.StyleSheetID] = &sheet{StyleSheetHeader: e.Header}
	}
	s.longhands, err = s.doc.Longhands(ctx)
	return err
}

func (s *styles) close() {
	if s.sheets != nil {
		devtools.Post(s.doc.Target, css.Disable, cdp.Empty{})
		devtools.Post(s.doc.Target, dom.Disable, cdp.Empty{})
	}
}

// cascadeOf returns the declarations that apply to a cited element. After a failure there are none.
func (s *styles) cascadeOf(ctx context.Context, of cited) cascade.Cascade {
	if s.sheets == nil {
		s.failure = s.open(ctx)
	}
	if s.cascades[of] == nil && s.failure == nil {
		var matched cascade.Matched
		matched, s.failure = s.match(ctx, of.element)
		s.cascades[of] = cascade.New(matched, of.pseudo, s.longhands)
	}
	return s.cascades[of]
}

func (s *styles) match(ctx context.Context, element int) (cascade.Matched, error) {
	node, err := s.doc.Node(ctx, "citedElement", element)
	if err != nil {
		return cascade.Matched{}, err
	}
	wanted := dom.PushNodesByBackendIDsToFrontendParams{BackendNodeIDs: []cdp.BackendNodeID{node}}
	pushed, err := devtools.Call(ctx, s.doc.Target, dom.PushNodesByBackendIDsToFrontend, wanted)
	if err != nil || len(pushed.NodeIDs) == 0 {
		return cascade.Matched{}, cmp.Or(err, page.ErrReplaced)
	}
	return devtools.Call(ctx, s.doc.Target, getMatchedStyles, css.GetMatchedStylesForNodeParams{NodeID: pushed.NodeIDs[0]})
}

func (s *styles) writer(ctx context.Context) *cascade.Writer {
	return &cascade.Writer{Place: func(d *cascade.Declaration) string { return s.place(ctx, d) }, Clean: s.tab.cleanLine}
}

// cleanLine redacts a page's text, and puts it on one line within a limit.
func (t *tab) cleanLine(text string, limit int) string {
	return textkit.Line(t.logs.cleanTo(text, 4*limit), limit)
}

// place says in which file and line a declaration was written.
func (s *styles) place(ctx context.Context, d *cascade.Declaration) string {
	const byScript = "added by a script"
	sh := s.sheets[d.Rule.Sheet]
	if sh == nil {
		return byScript
	}
	if !sh.known {
		s.learn(ctx, sh)
	}
	at := sourcemaps.Place{Line: d.Line + 1, Column: d.Column + 1}
	original := sh.sourceMap.Original(at)
	switch {
	case original.File != "":
		original.File = strings.TrimPrefix(original.File, sh.viteRoot)
		return original.String()
	case sh.viteFile != "" && path.Ext(sh.viteFile) != ".css":
		return sh.viteFile // Its lines are those of what was compiled from it.
	case sh.viteFile != "":
		at.File = sh.viteFile
	case sh.IsConstructed || sh.SourceURL == "" || sh.IsMutable && !sh.HasSourceURL && sh.IsInline:
		return byScript
	default:
		at.File, at.Line = sh.SourceURL, at.Line+int(sh.StartLine)
	}
	return shortPlace(at)
}

// shortPlace is a place's String, with a name for the page at a site's root.
func shortPlace(p sourcemaps.Place) string {
	if sourcemaps.Path(p.File) == "/" {
		p.File = "(index)"
	}
	return p.String()
}

// learn finds a sheet's source map, and the file that Vite made it from.
func (s *styles) learn(ctx context.Context, sh *sheet) {
	sh.known = true
	sh.sourceMap = s.tab.loadMap(ctx, cmp.Or(sh.SourceURL, s.doc.Origin+"/"), sh.SourceMapURL)
	if sh.OwnerNode == 0 {
		return
	}
	owner, err := devtools.Call(ctx, s.doc.Target, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: sh.OwnerNode})
	if err != nil {
		return // It has left the page.
	}
	for attribute := range slices.Chunk(owner.Node.Attributes, 2) {
		if attribute[0] == "data-vite-dev-id" {
			file := origin.WithoutQuery(attribute[1])
			sh.viteFile = s.tab.projectPath(file)
			sh.viteRoot = strings.TrimSuffix(file, sh.viteFile)
		}
	}
}

// projectPath shortens a file's path on the dev server's machine to the one that the page asked for it by.
func (t *tab) projectPath(file string) string {
	short := path.Base(file)
	t.locked(func() {
		for _, e := range t.ledger.list {
			asked := sourcemaps.Path(e.URL)
			if len(asked) > len(short) && strings.HasSuffix(file, "/"+asked) {
				short = asked
			}
		}
	})
	return short
}
