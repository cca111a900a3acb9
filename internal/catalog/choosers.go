package catalog

import (
	"slices"
	"strings"
)

// Chooser describes one answerer of questions. internal/app/choosers has the code that builds it.
type Chooser struct {
	// Name is what results and traces call it. The host's model has none, as it is not ours to build.
	Name string
	// Policy selects it on the server, and Flag on the command line. Aliases are also taken for Flag.
	Policy, Flag string
	Aliases      []string
	// The rest is for the reference page.
	Doc, Needs, Probability, Writes string
}

// Choosers is the table of choosers.
var Choosers = []Chooser{
	{
		Policy: "pi",
		Doc:    "the MCP host's model, or the caller", Needs: "nothing", Probability: "the model's own estimate, if it gives one", Writes: "yes",
	}, {
		Name: "jev", Policy: "typesafe", Flag: "jev",
		Doc: "Jev, or another System One server", Needs: "`TYPESAFE_API_KEY`", Probability: "from the model", Writes: "no; it picks among `values`",
	}, {
		Name: "openai", Policy: "openai", Flag: "openai", Aliases: fields("compatible openai-compatible"),
		Doc: "a chat-completions server", Needs: "a model's name, and a key if the server needs one", Probability: "from logprobs, if the server gives them", Writes: "yes",
	}, {
		Name: "keyword", Policy: "keyword", Flag: "mock",
		Doc: "word matching, for tests", Needs: "nothing", Probability: "a formula", Writes: "no",
	}, {
		Name: "scripted", Flag: "scripted",
		Doc: "fixed picks, for tests", Needs: "`--model 'PICK,PICK'`", Probability: "unknown", Writes: "no",
	},
}

// ChooserOf returns the row that a flag or a policy names. That of an unknown name is empty.
func ChooserOf(name string) Chooser {
	name = strings.ToLower(strings.TrimSpace(name))
	return find(Choosers, func(c Chooser) bool {
		return name != "" && (name == c.Policy || name == c.Flag || slices.Contains(c.Aliases, name))
	})
}

// Policies lists the values of the policy setting.
func Policies() []string { return column(Choosers, func(c Chooser) string { return c.Policy }) }

// ProviderHelp lists the values of --provider.
func ProviderHelp() string {
	return strings.Join(column(Choosers, func(c Chooser) string { return c.Flag }), ", ")
}
