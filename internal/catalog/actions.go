// Package catalog holds the tables of actions, checks and choosers. The tools'
// schemas and help, validation, the guards' treatment and the reference pages
// all come from them. After changing one, run
//
//	go test ./internal/catalog ./e2e -run 'Reference|ToolList' -update
package catalog

import (
	"maps"
	"slices"
	"strings"
)

// Action describes one type of action. pkg/session has the code that does it.
type Action struct {
	Type string
	// Takes lists the fields that it reads.
	Takes []string
	// Options has the keys of its options, each with the values that it may hold, or nil for any.
	Options map[string][]string
	// Needs lists what must be given, as in "target or x and y". An error names the first field.
	Needs []string
	// Main lists the fields that a script's function takes in order, if not those of MainArguments' rule.
	Main []string
	// Hint is for a model, in a few words, and Doc for the reference page.
	Hint, Doc string

	// Aim says what its target should be, where a name fits several things.
	Aim Aim
	// Text says what its text may hold.
	Text Text
	// Review says how the review guard judges it when a chooser picks it.
	Review Review
	// Ungated lets a plan do it at a human check, to leave that or wait for a person.
	Ungated bool
	// Blind lets it run on a page that cannot be read.
	Blind bool
	// Inert says that it only looks, so that nothing is waited for and no plan keeps it.
	Inert bool
	// SetsUp says that it changes what pages meet. At the start of a plan it is done before the plan's address is opened.
	SetsUp bool
	// Tool says that it is a developer's tool. No chooser is offered it, or asked to mend it.
	Tool bool
}

// Aim is a kind of target.
type Aim int

// The kinds of target.
const (
	AimAny     Aim = iota
	AimPress       // what answers to a click
	AimWords       // text itself, rather than a control that borrows it as a name
	AimFocus       // what takes keys
	AimField       // a field to type into
	AimSelect      // a select
	AimFile        // a file input or drop zone
	AimPane        // something that scrolls
	AimElement     // any element, a part of the page or a hidden one included
)

// Text is what {{name}} means in an action's text.
type Text int

// The meanings of {{name}}.
const (
	TextValues  Text = iota // one of the task's values
	TextSecrets             // a value or a secret
	TextPlain               // nothing: the text is code or a file's content
)

// Review is what the review guard looks at.
type Review int

// What the review guard can look at.
const (
	ReviewNothing Review = iota
	ReviewControl        // the target and the words around it
	ReviewForm           // the form that Enter would send
	ReviewDialog         // the dialog that is accepted
	ReviewPlace          // where it is dropped
)

var (
	fields  = strings.Fields
	yesOrNo = fields("true false")
)

// Actions is the table of actions.
var Actions = []Action{
	{
		Type: "click", Takes: fields("target within index x y button keys"), Needs: []string{"target or x and y"},
		Aim: AimPress, Review: ReviewControl,
		Doc: "Clicks. `button` is `left`, `right` or `wheel`, and `keys` are modifiers to hold down.",
	}, {
		Type: "double_click", Takes: fields("target within index x y button keys"), Needs: []string{"target or x and y"},
		Aim: AimWords, Review: ReviewControl,
		Doc: "Double-clicks, with the same fields as `click`.",
	}, {
		Type: "move", Takes: fields("target within index x y keys"), Needs: []string{"target or x and y"},
		Aim:  AimWords,
		Hint: "hovers", Doc: "Moves the pointer there, to hover.",
	}, {
		Type: "type", Takes: fields("target within index text submit"), Needs: []string{"text"}, Main: fields("target text"),
		Aim: AimField, Text: TextSecrets, Review: ReviewForm,
		Hint: "replaces the content, or with no target adds at the caret; {{NAME}} types a secret",
		Doc:  "Replaces the target's content with up to 100,000 bytes of text. With no target, it types at the caret. `submit` presses Enter afterwards.",
	}, {
		Type: "select", Takes: fields("target within index text"), Needs: []string{"target", "text or index"},
		Aim:  AimSelect,
		Hint: "also any dropdown or menu",
		Doc:  "Picks an option in a select, [combobox, listbox or menu](input.md#selecting). `text` is its caption. If captions repeat, write `Caption (Group)`, or add `index`, which counts from 0. If the caption is wrong, the error lists the valid ones.",
	}, {
		Type: "keypress", Takes: fields("target within index keys"), Needs: []string{"keys"},
		Aim: AimFocus, Review: ReviewForm,
		Hint: "one chord, as [Control,a]", Doc: "Presses one key or combination, such as `[\"Control\", \"a\"]`.",
	}, {
		Type: "scroll", Takes: fields("target within index x y deltaX deltaY keys"), Needs: []string{"deltaY or deltaX or target"}, Main: fields("target deltaY"),
		Aim: AimPane,
		Doc: "Scrolls by that many pixels. With only a `target`, it brings the target into view.",
	}, {
		Type: "drag", Takes: fields("target within index to path button keys"), Needs: []string{"target or path", "to or path"},
		Aim: AimWords, Review: ReviewPlace,
		Doc: "Drags `target` to `to`, or along a `path` of 2 to 1,000 `[x, y]` points.",
	}, {
		Type: "wait", Takes: fields("ms check"), Main: fields("check ms"),
		Ungated: true,
		Hint:    "check is as in verify",
		Doc:     "Waits for `ms`, which is 1,000 by default and 30,000 at most. With a `check`, it waits until that passes, for 10 s by default. If the time runs out, the run stops as `check_failed`.",
	}, {
		Type: "navigate", Takes: fields("url"), Needs: []string{"url"},
		Ungated: true, Blind: true,
		Doc: "Opens a full address, with its scheme. It dismisses any open dialog.",
	},
	{Type: "back", Ungated: true},
	{Type: "forward", Ungated: true},
	{Type: "reload"},
	{
		Type: "dialog", Takes: fields("accept text"), Needs: []string{"accept"}, Main: fields("accept text"),
		Review: ReviewDialog,
		Doc:    "Answers a native dialog. `accept` is true or false, and `text` is the answer to a prompt.",
	}, {
		Type: "tab", Takes: fields("index options"), Needs: []string{"index or options"},
		Options: map[string][]string{"close": yesOrNo},
		Ungated: true,
		Hint:    "{close:true} closes it",
		Doc:     "Switches to a tab, counted from 0. `\"options\": {\"close\": true}` closes that tab instead, or the active tab if there is no `index`.",
	}, {
		Type: "viewport", Takes: fields("width height"), Needs: []string{"width", "height"},
		Doc: "Resizes the page. The width can be 320 to 2,560, and the height 200 to 1,600.",
	}, {
		Type: "upload", Takes: fields("target within index name text base64"), Needs: []string{"target", "name", "text or base64"},
		Aim: AimFile, Text: TextPlain,
		Hint: "its content", Doc: "Uploads a file of up to 10 MB. Give its name and content, never a path.",
	}, {
		Type: "read", Takes: fields("target within index options"),
		Options: map[string][]string{"offset": nil},
		Ungated: true, Inert: true,
		Hint: "returns a field's value, a row by its words, a heading's section, a table, form, dialog or main",
		Doc:  "Returns the [outline](pages.md#the-outline) of the page or of [a part of it](#reading). If that was cut, `\"options\": {\"offset\": N}` gets the rest.",
	}, {
		Type: "screenshot", Takes: fields("target within index options"),
		Options: map[string][]string{"fullPage": yesOrNo},
		Aim:     AimElement, Ungated: true, Inert: true, Tool: true,
		Hint: "{fullPage:true}",
		Doc:  "Takes a [screenshot](debugging.md#screenshots) of the viewport or of `target`. `\"options\": {\"fullPage\": true}` takes the whole page.",
	}, {
		Type: "inspect", Takes: fields("target within index"),
		Aim: AimElement, Ungated: true, Inert: true, Tool: true,
		Hint: "its box, CSS rules, listeners; bare, finds the page's layout, contrast and cover faults, with their rules",
		Doc:  "Lists [what is wrong with the page](debugging.md#inspect), or describes `target`.",
	}, {
		Type: "requests", Takes: fields("text"),
		Text: TextPlain, Ungated: true, Inert: true, Tool: true,
		Hint: "a list; with part of an address, headers and bodies*",
		Doc:  "Lists the [page's requests](debugging.md#requests). On `devOrigins`, give a part of an address as `text` to see headers and bodies.",
	}, {
		Type: "evaluate", Takes: fields("text target within index ms"), Needs: []string{"text"},
		Aim: AimElement, Text: TextPlain, Tool: true,
		Hint: "returns the value of JavaScript*; el is the target",
		Doc:  "[Runs JavaScript](debugging.md#evaluate) in the page for up to `ms`, or 10 s, and returns its value. It works only on `devOrigins`.",
	}, {
		Type: "mock", Takes: fields("url text options"), Main: fields("url text"),
		Options: map[string][]string{"status": nil, "method": nil, "contentType": nil, "delayMs": nil, "abort": yesOrNo},
		Text:    TextPlain, Ungated: true, SetsUp: true, Tool: true,
		Hint: "answers requests* with url in their address; {status,method,contentType,delayMs,abort}; bare, clears",
		Doc:  "[Answers the requests](debugging.md#mock) that have `url` in their address, with `text` as the body. It works only on `devOrigins`.",
	}, {
		Type: "emulate", Takes: fields("options"),
		Options: map[string][]string{
			"device": nil, "colorScheme": fields("dark light no-preference"), "reducedMotion": fields("reduce no-preference true false"),
			"locale": nil, "timezone": nil, "geolocation": nil, "network": fields("offline slow online"), "permissions": nil,
		},
		Ungated: true, SetsUp: true, Tool: true,
		Hint: "{device:phone,colorScheme,reducedMotion,locale,timezone,geolocation,network:offline|slow,permissions}; bare, resets",
		Doc:  "[Sets a device, colour scheme, location or network](debugging.md#emulate) for the session.",
	}, {
		Type: "save_login", Takes: fields("name"), Needs: []string{"name"},
		Ungated: true, Tool: true,
		Doc: "Saves the session's cookies and storage as a [login](logins.md).",
	},
}

// ActionOf returns the row of a type. That of an unknown type is empty.
func ActionOf[T ~string](name T) Action {
	return find(Actions, func(a Action) bool { return a.Type == string(name) })
}

// ActionTypes lists the types of action.
func ActionTypes() []string { return column(Actions, func(a Action) string { return a.Type }) }

// Optional lists the fields that the action takes and does not need.
func (a Action) Optional() []string {
	needed := fields(strings.Join(a.Needs, " "))
	return slices.DeleteFunc(slices.Clone(a.Takes), func(field string) bool { return slices.Contains(needed, field) })
}

// MainArguments lists the fields that a script's function takes in order: the first of each that it needs, or else the first that it takes.
func (a Action) MainArguments() []string {
	names := slices.Clone(a.Main)
	if names == nil {
		names = column(a.Needs, func(need string) string { return fields(need)[0] })
	}
	if names == nil && len(a.Takes) > 0 && a.Takes[0] != "options" {
		names = []string{a.Takes[0]}
	}
	return names
}

// Call shows how a script calls it, as in "click(target, {within, index})".
func (a Action) Call() string {
	arguments := a.MainArguments()
	rest := slices.DeleteFunc(slices.Clone(a.Takes), func(field string) bool { return field == "options" || slices.Contains(arguments, field) })
	rest = append(rest, slices.Sorted(maps.Keys(a.Options))...)
	if len(rest) > 0 {
		arguments = append(arguments, "{"+strings.Join(rest, ", ")+"}")
	}
	return a.Type + "(" + strings.Join(arguments, ", ") + ")"
}

// ActionHelp tells a model of every action. It leaves out the fields that go with any target, and options, which the hint shows.
func ActionHelp() string {
	return strings.Join(column(Actions, func(a Action) string {
		arguments := column(a.Needs, func(need string) string { return strings.TrimSuffix(need, " or x and y") })
		for _, field := range a.Optional() {
			if !slices.Contains(fields("within index x y button keys options"), field) {
				arguments = append(arguments, field+"?")
			}
		}
		usage := strings.Trim(strings.Join(arguments, ", ")+": "+a.Hint, ": ")
		if usage == "" {
			return a.Type
		}
		return a.Type + " (" + usage + ")"
	}), "; ")
}

// find returns the first row that matches, or an empty one.
func find[Row any](table []Row, matches func(Row) bool) (none Row) {
	for _, row := range table {
		if matches(row) {
			return row
		}
	}
	return none
}

// column returns one text of each row, but for the empty ones.
func column[Row any](table []Row, text func(Row) string) (texts []string) {
	for _, row := range table {
		if text(row) != "" {
			texts = append(texts, text(row))
		}
	}
	return texts
}
