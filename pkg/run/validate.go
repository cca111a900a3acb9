package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run/internal/script"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// maxValues keeps the side question within what a System One server takes.
const maxValues = 200

// Validate reports what [New] would refuse. It needs no surface.
func (t Task) Validate(opts Options) error {
	switch {
	case strings.TrimSpace(t.Goal) == "" && len(t.Plan) == 0 && t.Script == "":
		return errors.New("goal: is required without a plan")
	case len(t.Plan) > 0 && t.Script != "":
		return errors.New("script: cannot be given with a plan")
	case len(t.Values) > maxValues:
		return fmt.Errorf("values: there are %d, and the most is %d", len(t.Values), maxValues)
	}
	for _, s := range opts.Secrets {
		if _, clash := t.Values[s.Name]; clash {
			return fmt.Errorf("values.%s: a secret has that name; type it as {{%[1]s}}, or rename the value", s.Name)
		}
	}
	for i, c := range t.Checks {
		if err := admit(c, opts); err != nil {
			return fmt.Errorf("verify[%d]: %w", i, err)
		}
	}
	if t.Script != "" {
		if err := script.Check(t.Script); err != nil {
			return fmt.Errorf("script: %w", err)
		}
	}
	return validateSteps("plan", t.Plan, t.Values, opts)
}

// ValidateBatch reports what [Batch] would refuse. It needs no surface.
func ValidateBatch(actions []action.Action, opts Options) error {
	return validateSteps("actions", actions, nil, opts)
}

func validateSteps(list string, actions []action.Action, values map[string]string, opts Options) error {
	if err := action.Validate(list, actions); err != nil {
		return err
	}
	for i, a := range actions {
		if a.Check != "" {
			checks, err := verify.Parse(a.Check)
			if err == nil {
				err = admit(checks[0], opts)
			}
			if err != nil {
				return fmt.Errorf("%s[%d].check: %w", list, i, err)
			}
		}
		if a.Text != nil && catalog.ActionOf(a.Type).Text != catalog.TextPlain {
			if err := validateText(*a.Text, a.Type, values, opts); err != nil {
				return fmt.Errorf("%s[%d].text: %w", list, i, err)
			}
		}
	}
	return nil
}

func admit(c verify.Check, opts Options) error {
	if catalog.CheckOf(c.Kind()).Local && !opts.AllowFiles {
		return fmt.Errorf("%s reads local files, so only the command line has it", c.Kind())
	}
	return nil
}

// validateText checks that each placeholder stands for something.
func validateText(text string, kind action.Kind, values map[string]string, opts Options) error {
	for _, name := range action.Placeholders(text) {
		_, isValue := values[name]
		isSecret := slices.ContainsFunc(opts.Secrets, func(s Secret) bool { return s.Name == name })
		switch {
		case isSecret && catalog.ActionOf(kind).Text != catalog.TextSecrets:
			return fmt.Errorf("the secret {{%s}} can only be typed into a field", name)
		case !isValue && !isSecret:
			return fmt.Errorf("{{%s}} is neither a value nor a secret that is set; to type the braces, put a backslash before them", name)
		}
	}
	return nil
}
