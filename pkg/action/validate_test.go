package action_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

func TestValidate(t *testing.T) {
	for text, field := range map[string]string{
		`{"type":"click","x":0,"y":0,"button":"wheel","keys":["SHIFT"]}`:           "",
		`{"type":"click","target":"Save","text":"","ms":0,"path":[]}`:              "",
		`{"type":"scroll","deltaX":0,"deltaY":-300}`:                               "",
		`{"type":"scroll","target":"Footer"}`:                                      "",
		`{"type":"type","text":""}`:                                                "",
		`{"type":"keypress","keys":["Control+A"]}`:                                 "",
		`{"type":"drag","path":[[1,2],[3,4]]}`:                                     "",
		`{"type":"wait"}`:                                                          "",
		`{"type":"navigate","url":"about:blank"}`:                                  "",
		`{"type":"dialog","accept":false}`:                                         "",
		`{"type":"tab","index":0}`:                                                 "",
		`{"type":"upload","target":"CV","name":"a.txt","base64":"aGk="}`:           "",
		`{"type":"mock"}`:                                                          "",
		`{"type":"mock","url":"/api/x?to=a@b","options":{"status":"503"}}`:         "",
		`{"type":"mock","text":"[]"}`:                                              "url",
		`{"type":"mock","url":"/x","options":{"status":"99"}}`:                     "options.status",
		`{"type":"mock","url":"/x","options":{"delayMs":"30001"}}`:                 "options.delayMs",
		`{"type":"mock","url":"/x","options":{"contentType":"a\nb"}}`:              "options.contentType",
		`{"type":"mock","url":"/x","text":"` + strings.Repeat("x", 1<<20+1) + `"}`: "text",
		`{"type":"emulate","options":{"colorScheme":"blue"}}`:                      "options.colorScheme",
		`{"type":"emulate","options":{"dark":"true"}}`:                             "options",
		`{"type":"evaluate","text":" "}`:                                           "text",
		`{"type":"screenshot","target":"a","options":{"fullPage":"true"}}`:         "options.fullPage",
		`{"type":"hover"}`:                                                         "type",
		`{}`:                                                                       "type",
		`{"type":"click"}`:                                                         "target",
		`{"type":"click","target":" "}`:                                            "target",
		`{"type":"click","x":1}`:                                                   "y",
		`{"type":"click","x":1e99,"y":1}`:                                          "x",
		`{"type":"click","x":1,"y":1,"within":"Quito"}`:                            "target",
		`{"type":"click","target":"a","button":"middle"}`:                          "button",
		`{"type":"click","target":"a","text":"b"}`:                                 "text",
		`{"type":"scroll"}`:                                                        "deltaY",
		`{"type":"type","target":"a"}`:                                             "text",
		`{"type":"select","target":"a"}`:                                           "text",
		`{"type":"keypress","keys":[]}`:                                            "keys",
		`{"type":"keypress","keys":["NoSuchKey"]}`:                                 "keys",
		`{"type":"drag","target":"a"}`:                                             "to",
		`{"type":"drag","path":[[1,2]]}`:                                           "path",
		`{"type":"drag","path":[[1,2],[3]]}`:                                       "path",
		`{"type":"wait","ms":30001}`:                                               "ms",
		`{"type":"navigate","url":"example.com"}`:                                  "url",
		`{"type":"dialog"}`:                                                        "accept",
		`{"type":"tab","index":-1}`:                                                "index",
		`{"type":"viewport","width":319,"height":600}`:                             "width",
		`{"type":"viewport","width":320}`:                                          "height",
		`{"type":"upload","target":"CV","name":"../a","text":"x"}`:                 "name",
		`{"type":"upload","target":"CV","name":"a"}`:                               "text",
		`{"type":"upload","target":"CV","name":"a","base64":"!"}`:                  "base64",
	} {
		var a action.Action
		if err := json.Unmarshal([]byte(text), &a); err != nil {
			t.Fatal(err)
		}
		err := action.Validate("actions", []action.Action{{Type: action.Reload}, a})
		if (err == nil) != (field == "") || err != nil && !strings.HasPrefix(err.Error(), "actions[1]."+field+": ") {
			t.Errorf("%.200s: error %v, want field %q", text, err, field)
		}
	}
}

func TestFill(t *testing.T) {
	const text = `{{user}} {{ nom é }} \{{user}} {{}} {"a":{"b":1}}`
	if got := action.Fill(text, func(name string) string { return "{{" + name + "!}}" }); got != `{{user!}} {{nom é!}} {{user}} {{}} {"a":{"b":1}}` {
		t.Errorf("got %s", got)
	}
	if got := action.Placeholders(text); !slices.Equal(got, []string{"user", "nom é"}) {
		t.Errorf("got %q", got)
	}
}

func TestEscapedTextIsTypedAsItIs(t *testing.T) {
	pieces := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"{{", "}}", "{", `\`, "a", " "})), func(s []string) string { return strings.Join(s, "") })
	for seed := range 2000 {
		text := pieces.Example(seed)
		if got := action.Fill(action.Escape(text), func(string) string { return "SECRET" }); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
	}
}
