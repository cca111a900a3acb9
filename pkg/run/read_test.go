package run_test

import (
	"testing"
	"time"
	"unsafe"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

func TestPagingRendersOnceUntilThePageOrItsSecretsChange(t *testing.T) {
	s, redactor := docs(), redact.New()
	s.pages["/"] = `<p>First line</p><p>The word is sesame</p>`
	opts := run.Options{Memory: &run.Memory{}, Redactor: redactor}
	read := func(offset string) run.Output {
		result, err := run.Batch(t.Context(), s, plan(`{"type":"read","options":{"offset":"`+offset+`"}}`), opts, time.Time{})
		if err != nil || len(result.Outputs) != 1 {
			t.Fatal(err, result)
		}
		return result.Outputs[0]
	}
	first, second := read("0"), read("11")
	if second.Value != "The word is sesame" || unsafe.StringData(first.Rendered()) != unsafe.StringData(second.Rendered()) {
		t.Errorf("%q is not a part of the first rendering", second.Value)
	}
	redactor.Add("KEY", "sesame")
	contains(t, read("11").Value, "is {{KEY}}")
	s.edit("The word", "The key")
	contains(t, read("11").Value, "The key is")
}
