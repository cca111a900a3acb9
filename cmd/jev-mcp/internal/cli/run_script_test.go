package cli

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["json"] = scriptJSON }

// scriptJSON is "json PATH VALUE": all of standard output is one JSON value,
// which holds VALUE at a path such as tasks.0.reached.
func scriptJSON(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: json PATH VALUE")
	}
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[key]
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		}
	}
	if got := fmt.Sprint(value); (got == args[1]) == neg {
		ts.Fatalf("%s is %s", args[0], got)
	}
}
