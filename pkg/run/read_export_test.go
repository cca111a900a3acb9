package run

// Rendered returns the document that an output is a part of.
func (o Output) Rendered() string { return string(o.document) }
