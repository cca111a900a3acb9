package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// manualPage is a Markdown page, with its code blocks and its comments of the form <!-- kind: body -->.
type manualPage struct {
	path, text string
	blocks     []*pageBlock
}

type pageBlock struct {
	// kind and args are the words after a code block's language.
	kind string
	args []string
	body string
	// line, start and end place the body as it was read.
	line, start, end int
}

var blockPattern = regexp.MustCompile("(?ms)^ *```\\w* *([^\n]*)\n(.*?)^ *```$|^<!-- (\\w+): (.*?) -->$")

func readPage(path string) *manualPage {
	p := &manualPage{path: path, text: string(must(os.ReadFile(path)))}
	for _, at := range blockPattern.FindAllStringSubmatchIndex(p.text, -1) {
		label, body := at[2:4], at[4:6]
		if label[0] < 0 {
			label, body = at[6:8], at[8:10]
		}
		kind, args, _ := strings.Cut(p.text[label[0]:label[1]], " ")
		p.blocks = append(p.blocks, &pageBlock{
			kind:  kind,
			args:  strings.Fields(args),
			body:  p.text[body[0]:body[1]],
			line:  1 + strings.Count(p.text[:at[0]], "\n"),
			start: body[0],
			end:   body[1],
		})
	}
	return p
}

// example is a block that does something, with the blocks that say what must come of it.
type example struct {
	*pageBlock
	result        *pageBlock
	writes, picks []string
}

func (p *manualPage) examples(t *testing.T) []*example {
	var all []*example
	for _, b := range p.blocks {
		if !slices.Contains([]string{"result", "server", "jev"}, b.kind) {
			all = append(all, &example{pageBlock: b})
			continue
		}
		if len(all) == 0 {
			t.Fatalf("line %d follows no example", b.line)
		}
		last := all[len(all)-1]
		switch {
		case b.kind == "server":
			last.writes = append(last.writes, b.body)
		case b.kind == "jev":
			last.picks = append(last.picks, b.body)
		case last.result == nil:
			last.result = b
		default:
			t.Fatalf("line %d is a second result of one example", b.line)
		}
	}
	return all
}

// save writes the page with its blocks' present bodies.
func (p *manualPage) save() error {
	text := p.text
	for _, b := range slices.Backward(p.blocks) {
		text = text[:b.start] + b.body + text[b.end:]
	}
	return os.WriteFile(p.path, []byte(text), 0o600)
}
