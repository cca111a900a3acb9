package policy

import "cmp"

// Names says what a program's user calls each field of a chooser's configuration, such as
// "--model". Advice in errors uses them. An empty one stands for the field's name in Go.
type Names struct {
	BaseURL, APIKey, Model, Timeout string
	// MaxTokens is for [OpenAI], and MaxOptions for [SystemOne].
	MaxTokens, MaxOptions string
}

// orFieldsOf fills in the empty names from the configuration's type.
func (n Names) orFieldsOf(config string) Names {
	return Names{
		BaseURL:    cmp.Or(n.BaseURL, config+".BaseURL"),
		APIKey:     cmp.Or(n.APIKey, config+".APIKey"),
		Model:      cmp.Or(n.Model, config+".Model"),
		Timeout:    cmp.Or(n.Timeout, config+".Timeout"),
		MaxTokens:  cmp.Or(n.MaxTokens, config+".MaxTokens"),
		MaxOptions: cmp.Or(n.MaxOptions, config+".MaxOptions"),
	}
}
