package outline

import (
	"math"
	"net/url"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// maxAddress is the longest link address that is written out.
const maxAddress = 300

// An address stands between these, which page text never holds.
const addressStart, addressEnd = "\x01", "\x02"

// Document is an uncut outline, or a stretch of one. Offsets into it are those of its Markdown.
type Document string

// Markdown returns the outline with each link's address after it.
func (d Document) Markdown() string {
	return strings.NewReplacer(addressStart, "(", addressEnd, ")").Replace(string(d))
}

// Text returns the outline without its addresses, or the parts of one that a page's edge has cut.
func (d Document) Text() string {
	var text strings.Builder
	for piece := range strings.SplitAfterSeq(string(d), addressEnd) {
		words, _, hasStart := strings.Cut(piece, addressStart)
		if hasStart || !strings.HasSuffix(piece, addressEnd) {
			text.WriteString(words)
		}
	}
	return text.String()
}

// Page returns about size bytes from an offset, ending after a line if one ends nearby,
// and the offset of the rest, which is 0 if there is none.
func (d Document) Page(offset, size int) (page Document, next int) {
	text := string(d)
	start := textkit.RuneStart(text, offset)
	if start+size >= len(text) {
		return d[start:], 0
	}
	end := textkit.RuneStart(text, start+size)
	if i := strings.LastIndexByte(text[start:end], '\n'); i > size*3/4 {
		end = start + i + 1
	}
	return d[start:end], end
}

// TextPage is Page for the outline alone, of which it returns at most size bytes.
func (d Document) TextPage(offset, size int) (text string, next int) {
	start := textkit.RuneStart(string(d), offset)
	end, inAddress := start, false
	for left := size; end < len(d) && (left > 0 || inAddress || d[end] == addressStart[0]); end++ {
		inAddress = inAddress || d[end] == addressStart[0]
		if !inAddress {
			left--
		}
		inAddress = inAddress && d[end] != addressEnd[0]
	}
	page, next := d.Page(start, end-start)
	return strings.TrimSuffix(page.Text(), "\n"), next
}

// Document returns the outline of some ranges, one after another.
func (w *Writer) Document(ranges ...Range) Document {
	writer := *w
	writer.addresses = true
	var parts []string
	for _, r := range ranges {
		if text := writer.part(r); text != "" {
			parts = append(parts, text)
		}
	}
	return Document(strings.ToValidUTF8(strings.Join(parts, "\n"), "\uFFFD"))
}

func (w *Writer) part(r Range) string {
	if r.From >= r.To {
		return ""
	}
	// One control by itself is shown with all that there is to know.
	if end, words := w.whole(r.From); end == r.To && end > r.From+1 && w.masked == nil && r != w.All() {
		c := w.Controls[w.Spans[r.From].Index]
		address := w.clean(c.Href)
		c.Href = ""
		return strings.TrimSpace(w.control(&c, w.clean(c.Name), w.clean(words), math.MaxInt) + " " + address)
	}
	var out lines
	for _, l := range w.Lines[w.LineAt(r.From) : w.LineAt(r.To-1)+1] {
		inside := Range{max(l.From, r.From), min(l.To, r.To)}
		if inside == l.Range || w.isBlank(Range{l.From, inside.From}) && w.isBlank(Range{inside.To, l.To}) {
			out.add(w, l, w.Line(l))
		} else {
			out.add(w, l, w.run(inside, " "))
		}
	}
	return out.String()
}

// isBlank reports whether a range shows nothing.
func (w *Writer) isBlank(r Range) bool {
	for _, s := range w.Spans[r.From:r.To] {
		if s.Kind == observe.Words || s.Kind == observe.Picture || s.Kind == observe.ControlStart {
			return false
		}
	}
	return true
}

// lines gathers written lines, and sets those of a dialog under its name.
type lines struct {
	strings.Builder
	dialog int
}

func (out *lines) add(w *Writer, l Line, text string) {
	if text == "" {
		return
	}
	if out.Len() > 0 {
		out.WriteByte('\n')
	}
	if l.dialog != none && l.dialog != out.dialog {
		out.WriteString(w.title("dialog", l.dialog) + "\n")
	}
	if l.dialog != none {
		out.WriteString("  ")
	}
	out.dialog = l.dialog
	out.WriteString(text)
}

// title names a dialog or a menu.
func (w *Writer) title(kind string, group int) string {
	g := &w.Groups[group]
	title := strings.TrimSpace(kind + " " + g.ID)
	if g.Label != "" {
		title += ` "` + textkit.Line(w.clean(g.Label), 60) + `"`
	}
	return title + ":"
}

// address returns a link's address, as short as the page's own allows, if addresses are wanted.
func (w *Writer) address(c *observe.Control) string {
	if !w.addresses || c.Href == "" {
		return ""
	}
	address := w.hide(c.Href)
	base, _ := url.Parse(w.URL)
	u, err := url.Parse(address)
	if err == nil && base != nil && u.Scheme == base.Scheme && u.Host == base.Host && address == c.Href {
		u.Scheme, u.Host = "", ""
		if u.Fragment != "" && u.Path == base.Path && u.RawQuery == base.RawQuery {
			u.Path, u.RawPath, u.RawQuery = "", "", ""
		}
		address = u.String()
	}
	if len(address) > maxAddress {
		address = "…"
	}
	return addressStart + strings.NewReplacer("(", "%28", ")", "%29").Replace(w.clean(address)) + addressEnd
}
