package action

import (
	"regexp"
	"strings"
)

// placeholder is {{name}}. A backslash before it makes it plain text.
var placeholder = regexp.MustCompile(`\\*\{\{ *[\pL\pN_][\pL\pN_ .-]*\}\}`)

// Placeholders returns the names that text refers to as {{name}}.
func Placeholders(text string) []string {
	var names []string
	Fill(text, func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

// Fill replaces each {{name}} in text by its value, which is not searched for
// more. `\{{name}}` gives the braces themselves.
func Fill(text string, value func(name string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if plain, escaped := strings.CutPrefix(found, `\`); escaped {
			return plain
		}
		return value(strings.TrimSpace(found[2 : len(found)-2]))
	})
}

// Escape returns a text for which Fill gives text as it is.
func Escape(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string { return `\` + found })
}
