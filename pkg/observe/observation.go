// Package observe describes what a surface shows: its controls, its text, and how
// the two are grouped. You need it to write a surface, or to read a page from Go.
//
// An [Observation] covers the whole page, not just the viewport. So finding a control
// by name, evaluating a text check and drawing the outline need nothing else.
// An [Effect] is something that the page did and may no longer show, such as a request or an error.
package observe

// Observation is one reading of a whole page or window. It is not changed
// after a surface returns it, and may share slices with an earlier one.
type Observation struct {
	URL   string
	Title string
	// Controls and Passages are in reading order, frames included.
	Controls []Control
	Passages []Passage
	// Groups is the tree of boxes that hold them. It may be empty; otherwise
	// Groups[0] is the root, and a parent comes before its children.
	Groups []Group
	// Spans says where the controls and pictures stand in the text, and what
	// shares a line. A surface may leave it empty; each passage is then a line.
	Spans []Span
	// Matches are the elements that a caller's CSS selectors picked, if the
	// surface was asked for any.
	Matches []Match
	// Panes lists what can be scrolled.
	Panes []Pane
	// Scrolled reports that the page is not at its top.
	Scrolled bool
	// CanGoBack reports that there is a page before this one.
	CanGoBack bool
	// Document differs between two readings if the page was loaded anew between them.
	// Revision does if its markup changed, even in a way that nothing else here shows.
	Document, Revision int
	// Fault says why this is an error page, if it is: "the server answered 500".
	Fault string
	// Overlay is the error that a development server has drawn over the page, if it has.
	Overlay string
	// Busy reports that a spinner or another sign of loading is in view.
	Busy bool
	// Dialog is set while a native dialog holds the page, which cannot be read
	// until it is answered.
	Dialog *Dialog
	// Notes say what is wrong with this reading: a frame that could not be
	// read, a limit that was reached, content wider than the viewport.
	Notes []string
	// Events say what happened since the last reading, such as a new tab or a
	// refused download. Each is reported once.
	Events []string
	// Blocked is the address of a top-level navigation or popup that was
	// stopped since the last reading. It is reported once.
	Blocked string
}

// Ability is a set of things that can be done to a control.
type Ability uint8

// The abilities. Hover, DoubleClick, Drag and Drop are set only where the page
// shows that they do something.
const (
	Click Ability = 1 << iota
	Type
	Select
	Hover
	DoubleClick
	Upload
	Drag
	Drop
)

// Has reports whether a includes any of b.
func (a Ability) Has(b Ability) bool { return a&b != 0 }

// Control is something that a person can operate.
type Control struct {
	// ID, such as "e12", names one node for as long as it lives and stands for
	// the same row. It is never reused.
	ID string
	// Role is an ARIA role such as "link" or "textbox"; "clickable" for a plain
	// element that a script wired up; "file" for a file input; or "text" for
	// what only answers to hovering, a double click or dragging.
	Role string
	// Name is the accessible name, unless Guessed is set.
	Name string
	// Aliases are other words that it goes by, such as its visible caption or its tooltip.
	Aliases []string
	Can     Ability
	// Value is a field's content or a select's chosen caption. It is always
	// empty for a password or file input.
	Value string
	// Placeholder is what a field shows while it is empty.
	Placeholder string
	// States holds short phrases such as "checked", "unchecked", "expanded",
	// "collapsed", "selected", "marked" (as chosen, by a class alone),
	// "required", "read-only", "format YYYY-MM-DD" and "invalid: Enter an email address".
	States []string
	// Options are a select's choices.
	Options []Option
	// Href is a link's absolute address.
	Href string
	// Field is the name under which a form submits the control.
	Field string
	// Form is the form that the control belongs to, if any. Controls of one
	// form share the pointer.
	Form *Form
	// Origin is the origin of the frame that holds the control.
	Origin string
	// Context tells the control from others of its name, as in "row: Quito" or
	// "section: Billing". It is empty where the name is not repeated.
	Context string
	// Which tells it from those that even Context does not, as in "2 of 3".
	Which string
	// At is the middle of a control that is named by its colour and shape.
	At *Point
	// Style holds the classes and inline styles of a control in view, since a
	// tick or a selection may show in nothing else.
	Style string
	// CoveredBy names what lies on top of the control, such as a modal dialog.
	CoveredBy string
	// Group indexes the innermost group around the control.
	Group int
	// Passage indexes the passage that holds the control or comes next. It can
	// equal len(Passages).
	Passage  int
	InView   bool
	Focused  bool
	Disabled bool
	Password bool
	// Guessed reports that the page gives the control no name, so Name was taken
	// from text nearby or from its icon.
	Guessed bool
	// Submits reports that clicking the control submits its form.
	Submits bool
}

// MaxOptions is how many options of a select are read.
const MaxOptions = 10_000

// Option is one choice of a select.
type Option struct {
	Caption string
	// Group is the label of the option's group, if it has one.
	Group    string
	Disabled bool
	Selected bool
}

// Form describes the form around a control.
type Form struct {
	// Action is the absolute address that the form is sent to.
	Action string
	// Method is "get", "post" or "dialog".
	Method string
	// Submit is the name of the button that Enter presses, if there is one.
	Submit string
	// Fields holds a hint for each field that a person sees: its type, name
	// and autocomplete token, as in "text card cc-number". It holds no values.
	Fields []string
	// Passwords counts the form's password fields.
	Passwords int
}

// Passage is one block of rendered text, with its whitespace collapsed unless
// the page preserves it. What was typed into a field is in no passage.
type Passage struct {
	// ID names the element that holds the text and can be an action's target.
	// Passages of one element share it. It is empty if there is no such element.
	ID   string
	Text string
	// Shown is the part of Text that is in view: all of it, some, or none.
	Shown string
	// Heading is 1 to 6 for a heading and otherwise 0.
	Heading int
	// Group indexes the innermost group around the passage.
	Group int
}

// GroupKind says what a group is to a reader.
type GroupKind string

// The kinds of group.
const (
	Box     GroupKind = ""        // a block with no meaning of its own
	Row     GroupKind = "row"     // a table's row
	Cell    GroupKind = "cell"    // a table's cell
	Table   GroupKind = "table"   // a table or grid
	Item    GroupKind = "item"    // a list's item
	List    GroupKind = "list"    // a list
	Card    GroupKind = "card"    // an article, or one of a run of like boxes
	Section GroupKind = "section" // a section, form, fieldset or landmark
	Nav     GroupKind = "nav"     // navigation
	Modal   GroupKind = "dialog"  // a dialog that the page draws
	Code    GroupKind = "code"    // preformatted text
	Frame   GroupKind = "frame"   // an embedded document
)

// Group is a box on the page.
type Group struct {
	Kind GroupKind
	// Label is the name that the page gives the group, if any.
	Label string
	// Part says which part of the page it is, if any, and ID then names it.
	Part Part
	ID   string
	// Column is a cell's place in its row, from 0, where cells that span others
	// make that more than the count of those before it.
	Column int
	// Columns and Rows are how many a cell spans, if that is more than one of either.
	// A table's are how many it says that it has, drawn or not.
	Columns, Rows int
	// Heads says that a row has only header cells, and Foots that it is in its table's footer.
	Heads, Foots bool
	// Parent indexes the enclosing group. It is -1 for the root.
	Parent int
	// The group holds Passages[From:To].
	From, To int
}

// Part is a part of a page that a reader knows by its purpose.
type Part string

// The parts of a page.
const (
	MainPart   Part = "main"
	NavPart    Part = "nav"
	HeaderPart Part = "header"
	FooterPart Part = "footer"
	AsidePart  Part = "aside"
	FormPart   Part = "form"
	TablePart  Part = "table"
	DialogPart Part = "dialog"
	AlertPart  Part = "alert"
	MenuPart   Part = "menu" // a menu or a list of options
)

// Pane is something that scrolls.
type Pane struct {
	// ID is empty for the page itself.
	ID   string
	Name string
	// Up and Down say in which directions it can still move.
	Up, Down bool
}

// Dialog is an open native dialog.
type Dialog struct {
	// Kind is "alert", "confirm", "prompt" or "beforeunload".
	Kind    string
	Message string
}
