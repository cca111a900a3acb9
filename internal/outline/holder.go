package outline

// Holder lets an exported type carry an excerpt that only this module can take out.
type Holder struct{ excerpt *Excerpt }

// Hold returns a holder, to be embedded.
func Hold(e *Excerpt) Holder { return Holder{e} }

func (h Holder) held() *Excerpt { return h.excerpt }

// Held returns the excerpt of what embeds a Holder, or nil.
func Held(h interface{ held() *Excerpt }) *Excerpt { return h.held() }
