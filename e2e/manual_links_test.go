package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

var (
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// TestManualLinks requires that each link within the repository leads to a file, and to a heading if it names one.
func TestManualLinks(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/guides/*.md"} {
		pages := must(filepath.Glob(filepath.Join(testkit.Root(), pattern)))
		if len(pages) == 0 {
			t.Errorf("no page matches %s", pattern)
		}
		for _, page := range pages {
			text := codeSpan.ReplaceAllString(proseOf(page), "")
			for _, link := range linkTarget.FindAllStringSubmatch(text, -1) {
				checkLink(t, page, link[1])
			}
		}
	}
}

func checkLink(t *testing.T, page, link string) {
	t.Helper()
	if strings.Contains(link, "://") {
		return
	}
	file, anchor, _ := strings.Cut(link, "#")
	target := page
	if file != "" {
		target = filepath.Join(filepath.Dir(page), file)
	}
	_, err := os.Stat(target)
	if err != nil {
		t.Errorf("%s links to %s: %v", page, link, err)
		return
	}
	if anchor != "" && !slices.Contains(anchorsOf(target), anchor) {
		t.Errorf("%s links to %s, but there is no such heading", page, link)
	}
}

// proseOf returns a page without its code blocks.
func proseOf(page string) string {
	return blockPattern.ReplaceAllString(string(must(os.ReadFile(page))), "")
}

// anchorsOf names a page's headings as GitHub does, but does not number those that repeat.
func anchorsOf(page string) []string {
	var anchors []string
	for _, heading := range headingLine.FindAllStringSubmatch(proseOf(page), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
