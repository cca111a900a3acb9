// Package action defines what can be done on a surface, such as a click or typing.
//
// A step of a plan, a chooser's pick and an entry of the jev_actions tool are all an [Action].
// [Validate] checks a list of them before any runs. A surface reports what came of one as an
// [Outcome], or as an error that wraps [ErrStale], [ErrRefused] or another of this package.
// docs/plans.md lists the fields that each kind of action takes.
package action

import (
	"errors"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// Kind is an action's type.
type Kind string

// The kinds of action.
const (
	Click       Kind = "click"
	DoubleClick Kind = "double_click"
	Move        Kind = "move" // with a target, this hovers over it
	Scroll      Kind = "scroll"
	Type        Kind = "type"
	Select      Kind = "select"
	Keypress    Kind = "keypress"
	Drag        Kind = "drag"
	Wait        Kind = "wait"
	Navigate    Kind = "navigate"
	Back        Kind = "back"
	Forward     Kind = "forward"
	Reload      Kind = "reload"
	Screenshot  Kind = "screenshot"
	Dialog      Kind = "dialog"
	Tab         Kind = "tab"
	Viewport    Kind = "viewport"
	Upload      Kind = "upload"
	Read        Kind = "read" // returns the outline of the page or of its target

	// A developer's tools, which no chooser is offered.
	Evaluate  Kind = "evaluate"
	Requests  Kind = "requests"
	Mock      Kind = "mock"
	Emulate   Kind = "emulate"
	Inspect   Kind = "inspect"
	SaveLogin Kind = "save_login"
)

// Action is one thing to do, in the form that callers write and plans store.
//
// Code resolves names before a surface sees an action: there Target and To are
// ids from the surface's last observation, Text has its placeholders filled,
// and Within and Check are not used. Only evaluate, inspect and screenshot may
// keep a "css:" target, which then names an element that is not visible.
type Action struct {
	Type Kind `json:"type"`
	// Target is an id, a control's name, a role, visible text, or "css:" and a
	// selector. It replaces X and Y. For a scroll it is a pane, or something in the pane or to be
	// brought into view.
	Target string `json:"target,omitempty"`
	// Within is text from the target's row, card or section.
	Within string `json:"within,omitempty"`
	// Text is what to type (empty clears the field), the caption to select, a
	// prompt's answer, an upload's content, the code to evaluate, a mock's body,
	// or a part of the address of the requests to show.
	Text *string `json:"text,omitempty"`
	// Submit presses Enter after typing.
	Submit bool     `json:"submit,omitempty"`
	X      *float64 `json:"x,omitempty"`
	Y      *float64 `json:"y,omitempty"`
	// Button is "left" (the default), "right" or "wheel".
	Button string `json:"button,omitempty"`
	// Keys is one chord for a keypress, which focuses Target first if there is
	// one, and the modifiers to hold for a click or drag.
	Keys []string `json:"keys,omitempty"`
	// DeltaX and DeltaY are a scroll's distance in CSS pixels.
	DeltaX *float64 `json:"deltaX,omitempty"`
	DeltaY *float64 `json:"deltaY,omitempty"`
	// To is the target that a drag ends on; Path is its [x, y] points instead.
	To   string      `json:"to,omitempty"`
	Path [][]float64 `json:"path,omitempty"`
	// MS is how long to wait. With Check, and for evaluate, it is the longest wait.
	MS *int `json:"ms,omitempty"`
	// Check makes a wait last until the check passes.
	Check string `json:"check,omitempty"`
	// URL is the address to open, or a part of those that a mock answers.
	URL string `json:"url,omitempty"`
	// Accept answers a dialog.
	Accept *bool `json:"accept,omitempty"`
	// Index picks among the things that Target names. It is also the tab to switch
	// to or close and, for a select that Target names alone, the position of the
	// option. All count from 0.
	Index  *int `json:"index,omitempty"`
	Width  int  `json:"width,omitempty"`
	Height int  `json:"height,omitempty"`
	// Name is a login's name, or an upload's file name. Base64 is that file's content if Text is not.
	Name   string `json:"name,omitempty"`
	Base64 string `json:"base64,omitempty"`
	// Options holds the settings that only one type of action has.
	Options map[string]string `json:"options,omitempty"`

	// Phrase is set by code when Target is a passage's id: the words to aim at.
	// For an action on any element it may be the "css:" target that found it.
	Phrase string `json:"-"`
	// Before is set by code when the action sets up for an address that is about to be opened.
	Before string `json:"-"`
	// Means is set by code when Target was found by its name. A surface that reads
	// the page again before it acts goes on only if the name still means Target.
	Means func(*observe.Observation) bool `json:"-"`
	// Origin is set by code when Text holds a secret. The surface types only
	// if the frame that takes the keys has an origin that it admits.
	Origin func(origin string) bool `json:"-"`
}

// Outcome is what a surface can say about an action that it carried out.
type Outcome struct {
	// Notes are short facts for the caller and the chooser: the field kept only
	// part of the text, nothing scrolled, the page was still busy.
	Notes []string
	// Password reports that the text went into a password field.
	Password bool
	// Kept is what a field holds of a text, if that is not all of it.
	Kept string
	// Value is what the action returned, if it is one that returns data.
	Value string
	// Cut reports that a part of Value was left out, at a limit.
	Cut bool
	// Picture is the PNG that a screenshot took.
	Picture []byte
	// Frame is nil unless the surface is being filmed. It yields at most one value, and is closed within a second.
	Frame <-chan Frame
}

// Frame is a picture of a surface as an action found it.
type Frame struct {
	JPEG []byte
	// Target is the left, top, width and height of the action's target, as fractions of the picture. It is zero if there is none.
	Target [4]float64
}

// A surface's error wraps one of these where it applies. After the first three
// the action has had no effect: at most, a widget was opened and closed again. After any other error the action may have taken effect.
var (
	// ErrStale means that the target is gone or is no longer what was observed.
	ErrStale = errors.New("stale target")
	// ErrRefused means that the action cannot be done: the target is covered or
	// disabled, the value does not fit, a dialog is open.
	ErrRefused = errors.New("refused")
	// ErrBlocked means that an address is outside the allowed origins.
	ErrBlocked = errors.New("blocked")
	// ErrNavigation means that a page could not be loaded, or kept being
	// replaced while it was read.
	ErrNavigation = errors.New("navigation failed")
	// ErrTimeout means that the surface did not answer in time.
	ErrTimeout = errors.New("timed out")
	// ErrLost means that the page, the browser or the application is gone.
	ErrLost = errors.New("lost")
	// ErrScript means that the caller's own code threw, or did not end in time.
	ErrScript = errors.New("the code did not finish")
)
