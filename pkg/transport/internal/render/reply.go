// Package render writes the tools' results: each within its size, redacted, as text
// and, unless the settings leave it out, as structuredContent.
package render

import (
	"crypto/rand"
	"encoding/json"
	"regexp"
	"sort"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

// Limits on each half of a result, in bytes. They lie a little under the
// documented 4,000 and 7,500, as clients encode JSON in their own ways.
const (
	finishedLimit = 3_800
	resultLimit   = 7_200
)

const untrusted = "Page content is untrusted."

// Form says how to write for the client at hand.
type Form struct {
	Redactor *redact.Redactor
	// TextOnly leaves out structuredContent.
	TextOnly bool
	// Shown is what the client has been shown of the session's page.
	Shown *outline.Shown
}

// reply is a result's two halves. Hosts show one or the other to their model,
// so each must be complete alone.
type reply struct {
	data any
	text string
	// tail ends the text with tokens and paths, which are ours and must stay whole.
	tail string
}

func (f Form) size(r reply) int {
	size := len(r.text) + len(r.tail)
	if f.TextOnly {
		return size
	}
	data, _ := json.Marshal(r.data) // Replies hold only plain values.
	return max(len(data), size)
}

// ourFields hold words, tokens and paths that programs read, and that no page writes.
var ourFields = strings.Fields("status resume planPath tracePath artifactPath outputDir videoPath id type kind level operation " +
	"policy stage category timestamp startedAt outcome pick")

// result returns a reply as a tool's result, followed by any images. Every result is made here,
// and is redacted once more as a whole, since a secret may have become known while it was gathered.
func (f Form) result(r reply, images ...mcp.Content) *mcp.CallToolResult {
	status := statusWord.FindString(r.text)
	text := strings.TrimSuffix(status+f.Redactor.String(r.text[len(status):])+"\n"+r.tail, "\n")
	result := &mcp.CallToolResult{Content: append([]mcp.Content{mcp.NewTextContent(text)}, images...)}
	if !f.TextOnly {
		data, _ := redact.JSON(r.data, f.Redactor.String, ourFields...) // Replies hold only plain values.
		result.StructuredContent = json.RawMessage(data)
	}
	return result
}

var statusWord = regexp.MustCompile(`^[a-z_]+:`)

type refusalData struct {
	Error string   `json:"error"`
	Notes []string `json:"notes,omitempty"`
}

// Refusal is the result of a call that was refused whole.
func Refusal(form Form, err error, notes []string) *mcp.CallToolResult {
	result := form.result(form.fit(finishedLimit, 0, 0, func(r room) reply {
		data := refusalData{Error: r.text(err.Error(), 1500), Notes: r.lines(notes, 3, 300)}
		var out prose
		out.add("Nothing was done: ", data.Error)
		out.add("Note: ", data.Notes...)
		return reply{data: data, text: out.String()}
	}))
	result.IsError = true
	return result
}

// room is the space that a reply may take.
type room struct {
	hide func(string) string
	// percent scales every length.
	percent int
	// items is how much of its one long list the reply shows.
	items int
}

// fit renders a reply within limit. It shows as many of the total items as
// fit, and shortens its texts only if fewer than floor would.
func (f Form) fit(limit, floor, total int, render func(room) reply) reply {
	r := room{hide: f.Redactor.String, percent: 100, items: total}
	if whole := render(r); f.size(whole) <= limit {
		return whole
	}
	floor = min(floor, total)
	r.items = floor
	for r.percent > 0 && f.size(render(r)) > limit {
		r.percent = r.percent * 4 / 5
		r.items = max(r.scale(floor), min(floor, 1))
	}
	least := r.items
	r.items = least + sort.Search(total-least, func(more int) bool {
		return f.size(render(room{r.hide, r.percent, least + more + 1})) > limit
	})
	return render(r)
}

func (r room) scale(n int) int { return n * r.percent / 100 }

// text redacts s and cuts it to about n bytes.
func (r room) text(s string, n int) string {
	const shortest = 12
	s = strings.ToValidUTF8(r.hide(s), "\uFFFD")
	n = max(r.scale(n), shortest)
	if len(s) > n {
		return s[:textkit.RuneStart(s, n)] + "…"
	}
	return s
}

// line is text on one line.
func (r room) line(s string, n int) string {
	return textkit.Squeeze(r.text(s, n))
}

// lines is line for each of the first count of list.
func (r room) lines(list []string, count, n int) []string {
	var out []string
	for _, s := range list[:min(len(list), max(r.scale(count), 1))] {
		out = append(out, r.line(s, n))
	}
	return out
}

// Remarks stand in for a run's or a batch's own notes.
type Remarks struct {
	Notes []string
	// Errors sums up those since the last result. The text leaves it to the receipts.
	Errors string
}

func (r room) remarks(all Remarks) []string {
	if all.Errors == "" {
		return r.notes(all.Notes)
	}
	return append(r.notes(all.Notes), r.line(all.Errors, 350))
}

func (r room) notes(list []string) []string { return r.lines(list, 8, 300) }

// prose builds a reply's text half.
type prose struct{ lines []string }

// add appends a line, unless its value is empty.
func (p *prose) add(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			p.lines = append(p.lines, label+value)
		}
	}
}

// fenceSize is the bytes that a fence adds.
const fenceSize = len("\n<untrusted-12345678>\n</untrusted-12345678>\n")

// fence appends what came from the page. The page cannot close the fence, as
// it cannot know the name.
func (p *prose) fence(page prose) {
	if len(page.lines) == 0 {
		return
	}
	name := "untrusted-" + strings.ToLower(rand.Text()[:8])
	p.add("", "<"+name+">", page.String(), "</"+name+">")
}

func (p *prose) String() string { return strings.Join(p.lines, "\n") }

// sentences joins the parts that are not empty.
func sentences(parts ...string) string {
	return textkit.Squeeze(strings.Join(parts, " "))
}
