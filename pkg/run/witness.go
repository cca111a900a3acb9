package run

import (
	"cmp"
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/vault"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// A step's evidence has up to mostLines errors, and as many requests and as many other lines.
const (
	mostLines      = 20
	lineSize       = 300
	lineDetailSize = 1000
)

// linesOf puts effects into words, in order. Each sort has a limit of its own, so that chatter pushes out no error and no write.
func linesOf(effects []observe.Effect, v *vault.Vault) (lines []trace.Line, omitted int) {
	slices.SortFunc(effects, func(a, b observe.Effect) int { return cmp.Compare(a.ID, b.ID) })
	type sort struct {
		kind       observe.EffectKind
		bad, write bool
	}
	counts := map[sort]int{}
	for _, e := range effects {
		source := lineSources[e.Kind]
		s := sort{e.Kind, receipt.IsBad(e), e.Write}
		counts[s]++
		switch {
		case source == "":
		case counts[s] > mostLines:
			omitted++
		default:
			text, detail := wordsOf(e, v)
			lines = append(lines, trace.Line{Source: source, Text: v.Clean(text, lineSize), Detail: textkit.Cut(v.Hide(detail), lineDetailSize), Error: s.bad})
		}
	}
	return lines, omitted
}

var lineSources = map[observe.EffectKind]string{
	observe.Request: "request", observe.ConsoleError: "console", observe.ConsoleLine: "console",
	observe.Exception: "exception", observe.Message: "message", observe.Download: "download",
}

func wordsOf(e observe.Effect, v *vault.Vault) (text, detail string) {
	switch e.Kind {
	case observe.Request:
		address := e.URL
		if e.Own {
			address = receipt.Path(address)
		}
		return receipt.Request(e, v.Clean(address, lineSize-60)), receipt.Plain(v.Hide(e.Text))
	case observe.Exception, observe.ConsoleError:
		whole := v.Hide(e.Text)
		text = receipt.WithPlace(whole)
		if text == whole && len(whole) <= lineSize {
			return text, ""
		}
		return text, whole
	}
	return e.Text, ""
}
