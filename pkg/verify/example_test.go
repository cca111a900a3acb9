package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// Evaluate checks against a page. A run does this for you with the Checks of its task.
func Example() {
	checks, err := verify.Parse("url-contains:/profile", "text-contains:profile saved", "field:City=Quito")
	if err != nil {
		log.Fatal(err)
	}
	// A surface's Observe method returns a page like this.
	page := &observe.Observation{
		URL:      "https://shop.example/profile",
		Passages: []observe.Passage{{Text: "Profile saved"}},
		Controls: []observe.Control{{ID: "e1", Role: "textbox", Name: "City", Value: "Lima", Can: observe.Type}},
	}
	results := verify.Evaluate(context.Background(), checks, page, nil)
	for _, result := range results {
		fmt.Printf("%s: %t (%s)\n", result.Spec, result.Passed, result.Detail)
	}
	fmt.Println("all passed:", verify.Passed(results))
	// Output:
	// url-contains:/profile: true (the URL is https://shop.example/profile)
	// text-contains:profile saved: true (the text is on the page)
	// field:City=Quito: false (the value is "Lima")
	// all passed: false
}

// Parse refuses a check that could never pass, and says how to write it.
func ExampleParse() {
	_, err := verify.Parse("field:City")
	fmt.Println(err)
	// Output: check "field:City": write it as field:NAME=VALUE
}
