package page

import (
	"context"
	"regexp"
	"strconv"
)

// Finding is a sentence of inspect's; see js/inspect.d.ts.
type Finding struct {
	Text    string     `json:"text"`
	Rules   []Citation `json:"rules"`
	Request *Request   `json:"request"`
}

// Citation asks for the declarations that win some longhands of an element, which [Document.Node] gives as "citedElement".
type Citation struct {
	Element    int      `json:"element"`
	Properties []string `json:"properties"`
	Pseudo     string   `json:"pseudo"`
}

// Request is the request that a finding is about.
type Request struct {
	Address string `json:"address"`
	// Broken says that it was for an image and gave none.
	Broken bool `json:"broken"`
	// Status is 0 if the page was not told it.
	Status int `json:"status"`
}

// controlMark holds the scripts' number for a control.
var controlMark = regexp.MustCompile(`\x00\d{1,9}\x00`)

// Findings calls a function of js/api.js that returns findings, and gives the controls in them their ids.
func (d *Document) Findings(ctx context.Context, name string, args ...any) ([]Finding, error) {
	var findings []Finding
	err := d.Send(name, args...).into(ctx, &findings)
	for i, f := range findings {
		findings[i].Text = controlMark.ReplaceAllStringFunc(f.Text, func(mark string) string {
			local, _ := strconv.Atoi(mark[1 : len(mark)-1]) // It is all digits.
			return d.ID(local)
		})
	}
	return findings, err
}

// Longhands returns the physical longhands of each property that is not one itself.
func (d *Document) Longhands(ctx context.Context) (table map[string][]string, err error) {
	err = d.Send("listLonghands").into(ctx, &table)
	return table, err
}
