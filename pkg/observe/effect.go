package observe

// EffectKind says what an effect is.
type EffectKind string

// The kinds of effect.
const (
	Request      EffectKind = "request"
	Exception    EffectKind = "exception" // one that nothing caught
	ConsoleError EffectKind = "console"
	Message      EffectKind = "message"  // an alert, a status or a toast came into sight
	Load         EffectKind = "load"     // a tab's page was replaced by another
	Reload       EffectKind = "reload"   // or by itself
	Stay         EffectKind = "stay"     // a page that asked whether to leave it was not left
	Download     EffectKind = "download" // Text is the file's name
	ConsoleLine  EffectKind = "log"      // one that is no error, which a surface keeps apart from the rest
)

// Effect is something that a page did, which a reading of it may no longer show.
type Effect struct {
	// ID rises with each effect.
	ID   int
	Kind EffectKind
	// Text is the message. For a request that failed it is the cause, or the start of the reply.
	Text string
	URL  string
	// Open says that a request has no reply yet, that the reply to a write is still coming, or that a download has not ended.
	Open bool
	// Aside says that the page would have done it anyway, as with polling and analytics.
	Aside bool
	// File is where a download was saved. It is empty if that was refused or failed.
	File string

	// The rest is for requests. Each hop of a redirect is one, and Location is the next.
	Method   string
	Location string
	// Digest is the same for two requests with the same body.
	Digest uint64
	// Status is 0 if there was no reply.
	Status int
	// Failed says that the status is 400 or more, or that the network failed.
	Failed bool
	// Own says that it went to the page's own site.
	Own bool
	// Write says that input made the page send it, and that its method may change something.
	Write bool
	// Page says that its reply is a tab's page.
	Page bool
	// Fetched says that a script of the user's own app sent it, to whichever site.
	Fetched bool
	// Mocked says that a mock answered it.
	Mocked bool
}

// IsError reports whether it is an exception, a console error or a failed request to
// the page's own site, and was not aside.
func (e Effect) IsError() bool {
	return !e.Aside && (e.Kind == Exception || e.Kind == ConsoleError || e.Failed && e.Own)
}
