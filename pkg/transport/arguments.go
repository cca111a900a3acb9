package transport

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

// hostArguments are those that a host adds to every call, or tells its model to add.
// They are listed by name, since any other may be a model's word for one of ours,
// and a run whose "checks" were dropped would look like one that needed none.
var hostArguments = []string{
	"wait_for_previous", // Gemini CLI
	"task_progress",     // Cline
	"toolCallId",        // n8n
}

// decode reads a call's arguments, and refuses one that it does not know.
func decode(request mcp.CallToolRequest, into any) (err error) {
	args := request.Params.Arguments
	if len(request.Params.RawArguments) > 0 {
		// The raw form keeps a number's digits, which may be text to type.
		args, err = input.Read("arguments", bytes.NewReader(request.Params.RawArguments))
		if err != nil {
			return err
		}
	}
	unknown, err := input.Decode(args, into)
	unknown = slices.DeleteFunc(unknown, func(key string) bool { return isHarmless(request.Params.Name, key) })
	if len(unknown) == 0 {
		return err
	}
	known := fieldsBeside(unknown[0], schemaOf(reflect.TypeOf(into)))
	if len(known) == 0 {
		return err
	}
	return fmt.Errorf("%s: is unknown; the fields are %s", unknown[0], strings.Join(known, ", "))
}

// isHarmless reports whether a tool can do as it was asked without an unknown argument.
func isHarmless(tool, key string) bool {
	if tool == stopTool {
		// Some hosts invent an argument for a tool that needs none.
		return key != "name" && !input.Resembles(key, "session")
	}
	return slices.Contains(hostArguments, key)
}

// fieldsBeside lists what would have been known in the place of a path such as plan[0].file.
func fieldsBeside(path string, within *schema) []string {
	for part := range strings.SplitSeq(path, ".") {
		name, _, isItem := strings.Cut(part, "[")
		list := within.Properties[name]
		if isItem && list != nil && list.Items != nil {
			within = list.Items
		}
	}
	return slices.Sorted(maps.Keys(within.Properties))
}
