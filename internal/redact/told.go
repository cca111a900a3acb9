package redact

import (
	"regexp"
	"strings"
	"unicode"
)

// toldPassword matches the word "password", what joins it to its value, and a quoted text or a word.
var toldPassword = regexp.MustCompile("(?i)(\\bpass(?:word|wort|code|phrase))( is | to | ?[:=] ?| )(\"[^\"]+\"|'[^']+'|`[^`]+`|“[^”]+”|[^\\s,;]+)")

// Told hides what a goal gives as a password, which is not known to be one until it is typed:
// what follows the word, if that comes after a colon or an equals sign or is more than letters.
func Told(goal string) string {
	return toldPassword.ReplaceAllStringFunc(goal, func(told string) string {
		parts := toldPassword.FindStringSubmatch(told)
		word, joint, value := parts[1], parts[2], parts[3]
		isProse := !strings.ContainsAny(joint, ":=") && strings.TrimFunc(strings.Trim(value, "().:?"), unicode.IsLetter) == ""
		if isProse || strings.Contains(value, "{{") {
			return told
		}
		return word + joint + "•••"
	})
}
