package input_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

type Paging struct {
	Limit int `json:"limit" validate:"max=60"`
}

type item struct {
	Name string `json:"name" validate:"notblank"`
}

type args struct {
	Paging
	Text   *string     `json:"text"`
	On     *bool       `json:"on"`
	Ratio  float64     `json:"ratio"`
	Tags   []string    `json:"tags"`
	Path   [][]float64 `json:"path"`
	Items  []item      `json:"items" validate:"dive"`
	Mode   string      `json:"mode" validate:"omitempty,oneof=fast slow"`
	Hidden string      `json:"-"`
}

func read(t *testing.T, text string) any {
	t.Helper()
	value, err := input.Read("in.json", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestReadTakesFilesAsEditorsSaveThem(t *testing.T) {
	const clean = "{\n \"name\": \"Zoë 日本\"\n}\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), little, big} {
		if diff := cmp.Diff(map[string]any{"name": "Zoë 日本"}, read(t, text)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestReadNamesPlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                   "in.json: is empty",
		"{\n  \"a\": 1,\n}":     "in.json:3:1: not valid JSON: remove the comma before '}'",
		"{\n  // why\n}":        "in.json:2:3: not valid JSON: comments are not allowed",
		"{\"é\": “b”}":          "in.json:1:7: not valid JSON: strings need straight double quotes",
		`{"a": "C:\Users"}`:     "in.json:1:11: not valid JSON: a backslash in a string must be doubled",
		`{"a": "C:\users"}`:     "in.json:1:12: not valid JSON: a backslash in a string must be doubled",
		`{"a": [1`:              "in.json:1:8: not valid JSON: it ends too early",
		"```json\n{}\n```":      "in.json:1:1: not valid JSON: remove the Markdown fence",
		"{} {}":                 "in.json:1:4: not valid JSON",
		"{\"a\":\u00a01}":       "in.json:1:6: not valid JSON: unexpected character U+00A0",
		"{\n\"a\": \"Zo\xeb\"}": "in.json:2:9: not UTF-8 text",
		"{\x00}\x00":            "in.json:1:2: not UTF-8 text",
	} {
		if _, err := input.Read("in.json", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestDecodeTakesWhatIsPlainlyMeant(t *testing.T) {
	for text, want := range map[string]args{
		`{"limit": "20", "ratio": " 0.5 "}`:    {Paging: Paging{20}, Ratio: 0.5},
		`{"limit": 2e1}`:                       {Paging: Paging{20}},
		`{"on": "False"}`:                      {On: new(false)},
		`{"tags": "[\"a\", 2]"}`:               {Tags: []string{"a", "2"}},
		`{"tags": "[draft] title"}`:            {Tags: []string{"[draft] title"}},
		`{"items": {"name": "x"}}`:             {Items: []item{{"x"}}},
		`{"items": ["{\"name\": \"x\"}"]}`:     {Items: []item{{"x"}}},
		`{"path": [["1", 2], "[3, 4]"]}`:       {Path: [][]float64{{1, 2}, {3, 4}}},
		`{"text": null, "on": null}`:           {},
		`{"text": "007"}`:                      {Text: new("007")},
		`{"text": ""}`:                         {Text: new("")},
		`{"text": 4111111111111111111111.50 }`: {Text: new("4111111111111111111111.50")},
	} {
		var got args
		if _, err := input.Decode(read(t, text), &got); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestDecodeWritesAFloatInFull(t *testing.T) {
	var got args
	if _, err := input.Decode(map[string]any{"text": 1234567890123.0}, &got); err != nil || *got.Text != "1234567890123" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDecodeNamesTheField(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                             "must be an object, not a list",
		`{"limit": "soon"}`:              `limit: must be a number, not the string "soon"`,
		`{"limit": 1.5}`:                 "limit: must be a whole number, not 1.5",
		`{"limit": 61}`:                  "limit: must be at most 60, not 61",
		`{"limit": 1e999}`:               "limit: must be at most 60, not 9007199254740992",
		`{"on": 1}`:                      "on: must be a boolean (true or false), not a number",
		`{"mode": "quick"}`:              `mode: must be one of fast, slow, not "quick"`,
		`{"items": [{"name": "a"}, {}]}`: "items[1].name: must not be empty",
		`{"items": [{"name": []}]}`:      "items[0].name: must be a string, not a list",
		`{"-": "x"}`:                     `has an unknown key "-"`,
	} {
		if _, err := input.Decode(read(t, text), new(args)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestDecodeReturnsUnknownKeys(t *testing.T) {
	unknown, err := input.Decode(read(t, `{"zoom": 1, "items": [{"name": "a", "label": 2}]}`), new(args))
	if diff := cmp.Diff([]string{"items[0].label", "zoom"}, unknown); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestDecodeExactConvertsNothing(t *testing.T) {
	for _, text := range []string{`{"limit": "20"}`, `{"on": "true"}`, `{"tags": "a"}`, `{"text": 1}`} {
		if _, err := input.DecodeExact(read(t, text), new(args)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
