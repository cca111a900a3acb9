package observe_test

import (
	"fmt"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Read the text and the controls of an observation. A surface's Observe method returns one like this.
func Example() {
	page := &observe.Observation{
		Passages: []observe.Passage{
			{Text: "Your profile", Shown: "Your profile", Heading: 1},
			{Text: "Last saved on Monday"}, // Nothing of it is in view.
		},
		Controls: []observe.Control{
			{ID: "e1", Role: "textbox", Name: "City", Value: "Quito", Can: observe.Type},
			{ID: "e2", Role: "button", Name: "Save", Can: observe.Click},
		},
	}
	fmt.Printf("all text: %q\n", page.Text())
	fmt.Printf("in view: %q\n", page.ViewText())
	for _, control := range page.Controls {
		if control.Can.Has(observe.Type) {
			fmt.Println("field:", control.ID, control.Describe())
		}
	}
	// Output:
	// all text: "Your profile\nLast saved on Monday"
	// in view: "Your profile"
	// field: e1 textbox "City" (value: Quito)
}

// Tell apart two buttons that have the same name, by the rows that they are in.
func ExampleObservation_NameTwins() {
	page := &observe.Observation{
		Passages: []observe.Passage{
			{Text: "Quito", Group: 1},
			{Text: "Lima", Group: 2},
		},
		Groups: []observe.Group{
			{Parent: -1, From: 0, To: 2}, // The root holds everything.
			{Kind: observe.Row, From: 0, To: 1},
			{Kind: observe.Row, From: 1, To: 2},
		},
		Controls: []observe.Control{
			{ID: "e1", Role: "button", Name: "Edit", Can: observe.Click, Group: 1, Passage: 1},
			{ID: "e2", Role: "button", Name: "Edit", Can: observe.Click, Group: 2, Passage: 2},
		},
	}
	page.NameTwins()
	for _, control := range page.Controls {
		fmt.Println(control.Describe())
	}
	// Output:
	// button "Edit" in row: Quito
	// button "Edit" in row: Lima
}
