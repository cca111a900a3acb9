package trace

// Opening says that a run opens its first address, which is none of its steps.
type Opening struct {
	Header
	Ref int    `json:"ref"`
	URL string `json:"url"`
}

// Evidence adds to the Act or Opening that last had the same Ref. There may be several
// for one, as a reply comes late: newer lines replace the older. One with no Ref
// is about the page after a batch.
type Evidence struct {
	Header
	Ref int `json:"ref"`
	// Receipt is that of the Act, brought up to date.
	Receipt string `json:"receipt,omitempty"`
	Lines   []Line `json:"lines,omitempty"`
	// Omitted counts the lines that are left out. Errors go last.
	Omitted int `json:"omitted,omitempty"`
	// Screenshot is the path of a picture of the page as the action found it. Box is the left, top,
	// width and height of the action's target, as fractions of the picture.
	Screenshot string     `json:"screenshot,omitempty"`
	Box        [4]float64 `json:"box,omitzero"`
	// Lapsed says that the batch has done the action that its run held for approval, or changed what that would do.
	Lapsed bool `json:"lapsed,omitempty"`
}

// Line is a request, a console line or another thing that a page did.
type Line struct {
	// Source is "request", "console", "exception", "message" or "download".
	Source string `json:"source"`
	Text   string `json:"text"`
	// Detail is the start of a failed request's reply, or an error's stack.
	Detail string `json:"detail,omitempty"`
	// Error marks an exception, a console error, and a request that failed or a write that has no reply.
	Error bool `json:"error,omitempty"`
}

// Intent is a written step that has not been done. It leaves out text to type, which may be a password.
type Intent struct {
	Operation string `json:"operation"`
	Target    string `json:"target,omitempty"`
	Input     string `json:"input,omitempty"`
}

// Waiting is what a stopped run needs in order to go on.
type Waiting struct {
	// Question is answered with one of the Options or, if there are none, with text.
	Question string   `json:"question,omitempty"`
	Options  []Option `json:"options,omitempty"`
	// Mends says that it is about a written step that failed.
	Mends bool `json:"mends,omitempty"`
	// Dialog describes the native dialog that holds the page.
	Dialog   string    `json:"dialog,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
}

// Approval is an action that is held back until the user agrees.
type Approval struct {
	Intent
	Reason string `json:"reason"`
	URL    string `json:"url"`
	// Fields describes the fields of the form that it would send.
	Fields []string `json:"fields,omitempty"`
}

// Outlook says what a run is doing and has yet to do. It is for a live view, and a run writes
// none to its trace: the goal may hold a password that only typing will show to be one.
type Outlook struct {
	Header
	Goal string `json:"goal,omitempty"`
	// Form is "plan", "script" or "actions", or empty if there is only a goal.
	Form   string   `json:"form,omitempty"`
	Checks []string `json:"checks,omitempty"`
	// Now is the written step at hand, or else has the Operation CHOOSE, WRITE or CHECK.
	Now Intent `json:"now,omitzero"`
	// Options are those that a chooser is picking from.
	Options []Option `json:"options,omitempty"`
	Ahead   []Intent `json:"ahead,omitempty"`
	// Closed says that the run will not go on.
	Closed bool `json:"closed,omitempty"`
}

const (
	kindOpening  = "opening"
	kindEvidence = "evidence"
	kindOutlook  = "outlook"
)

func (*Opening) kind() string  { return kindOpening }
func (*Evidence) kind() string { return kindEvidence }
func (*Outlook) kind() string  { return kindOutlook }
