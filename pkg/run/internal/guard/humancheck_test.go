package guard

import (
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

func TestDetect(t *testing.T) {
	control := func(role, name string, states ...string) []observe.Control {
		c := observe.Control{Role: role, Name: name, Can: observe.Click, States: states, Passage: 1}
		if strings.HasSuffix(role, "box") && role != "checkbox" {
			c.Can = observe.Type
		}
		return []observe.Control{c}
	}
	for _, tc := range []struct {
		title, text string
		controls    []observe.Control
		want        bool
	}{
		{"Sign up", "Your details", control("checkbox", "I’m not a robot"), true},
		{"Just a moment", "Verify you are human by completing the action below.", control("checkbox", ""), true},
		{"Are you a robot?", "One more step", control("button", "Continue"), true},
		{"", "Press & hold to confirm you are a human", control("button", "Press & Hold"), true},
		{"", "Select all images with bridges", control("button", "Verify"), true},
		{"", "Type the characters you see", control("textbox", "Answer"), true},
		{"", "Sign in", control("textbox", "CAPTCHA"), true},
		{"", "Please prove you are human", control("link", "Continue"), true},
		{"", "Bestätigen Sie, dass Sie ein Mensch sind", control("button", "Weiter"), true},
		{"", "", control("checkbox", "私はロボットではありません"), true},

		{"Sign up", "Your details", control("checkbox", "I'm not a robot", "checked"), false},
		{"Account", "Check your inbox", control("button", "Verify email"), false},
		{"Account", "Enter the code that we sent", control("button", "Verify"), false},
		{"A history of the CAPTCHA", "Sites ask you to verify you are human.", control("button", "Verify email"), false},
		{"CAPTCHAs", `The box says "I'm not a robot".`, control("button", "Next"), false},
		{"Why sites ask if you are human", "An essay", control("button", "Continue"), false},
		{"News", "Latest", control("button", "Why am I asked if I am human?"), false},
		{"Blog", "Posts", control("searchbox", "Search CAPTCHA articles"), false},
		{"Verify you are human", "Access denied", control("button", "Close"), false},
		{"Verify you are human", "Access denied", control("link", "Privacy"), false},
		{"Verify you are human", "Access denied", nil, false},
	} {
		obs := &observe.Observation{Title: tc.title, Passages: []observe.Passage{{Text: tc.text}}, Controls: tc.controls}
		if reason, got := HumanCheck(obs); got != tc.want || got == (reason == "") {
			t.Errorf("%q, %q, %v: got %v (%q), want %v", tc.title, tc.text, tc.controls, got, reason, tc.want)
		}
	}
}
