package action_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// A plan is a list of actions. In JSON it has the form that the MCP tools and task files use.
func Example() {
	plan := []action.Action{
		{Type: action.Type, Target: "Search", Text: new("kettle"), Submit: true},
		{Type: action.Click, Target: "Add to cart", Within: "Steel kettle"},
	}
	for _, step := range plan {
		line, err := json.Marshal(step)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(string(line))
	}
	// Output:
	// {"type":"type","target":"Search","text":"kettle","submit":true}
	// {"type":"click","target":"Add to cart","within":"Steel kettle"}
}

// Find a mistake in a plan before any of it runs.
func ExampleValidate() {
	plan := []action.Action{
		{Type: action.Click, Target: "Edit"},
		{Type: action.Type, Target: "City"},
	}
	fmt.Println(action.Validate("plan", plan))
	// Output: plan[1].text: is required for type
}

// Put values in place of a text's placeholders, as a run does before it types.
func ExampleFill() {
	values := map[string]string{"name": "Ana", "city": "Quito"}
	text := "{{name}} lives in {{city}}"
	fmt.Println(action.Placeholders(text))
	fmt.Println(action.Fill(text, func(name string) string { return values[name] }))
	// Output:
	// [name city]
	// Ana lives in Quito
}
