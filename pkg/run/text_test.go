package run_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/redact"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

const login = `<input id=search aria-label=Search><form method=post><input id=user aria-label=User>
	<input id=pass type=password aria-label=Password><button id=in>Sign in</button></form>`

func secretFor(origin string) []run.Secret {
	return []run.Secret{{Name: "KEY", Value: "hunter 2&", Allows: func(o string) bool { return o == origin }}}
}

func TestFieldTextOrder(t *testing.T) {
	task := run.Task{Goal: `Don't stop: search for "green tea!" or 'Ada's mix' or 「緑茶」`, Values: map[string]string{"drink": "rum"}}
	for want, answer := range map[string]policy.Answer{
		"rum":         {Value: "drink", Text: new("ignored")},
		"green tea!":  {Value: "quote1"},
		"Ada's mix":   {Value: "quote2"},
		"緑茶":          {Value: "quote3"},
		"own words":   {Value: "none of them", Text: new("own words")},
		"the writer":  {},
		"{{drink}} !": {Text: new("{{drink}} !")},
	} {
		s, chooser := newSite("/", login), picks("TYPE_TEXT:search", "DONE")
		answer.Choice = "TYPE_TEXT:search"
		chooser.answers[0] = answer
		start(t, s, task, run.Options{}).Drive(t.Context(), chooser, writerFunc(func(policy.TextQuestion) string { return "the writer" }))
		s.want(t, "type search="+want)
		contains(t, chooser.asked[0].Values[0].Label, `"rum"`)
	}
}

func TestTextIsAskedOfTheCallerNeverGuessed(t *testing.T) {
	s := newSite("/", login)
	r := start(t, s, run.Task{Goal: "search for tea", Values: map[string]string{"drink": "rum"}}, run.Options{})
	got := r.Drive(t.Context(), picks("TYPE_TEXT:search"), writerFunc(func(policy.TextQuestion) string { return "" }))
	if s.want(t); got.Status != run.NeedsDecision || len(got.Question.Options) != 0 {
		t.Fatalf("got %+v", got)
	}
	contains(t, got.Question.Prompt, `textbox "Search"`, "{{drink}}")
	resume(t, r, run.Reply{Text: new("{{drink}}")}, nil, run.NeedsDecision)
	resume(t, r, run.Reply{Choice: "TYPE_TEXT:search", Text: new("")}, nil, run.NeedsDecision)
	s.want(t, "type search=rum", "type search=")
}

func TestWhatAChooserMayTypeInto(t *testing.T) {
	for name, c := range map[string]struct {
		opts            run.Options
		options, values string
	}{
		"no secret":      {run.Options{}, "TYPE_TEXT:search TYPE_TEXT:user CLICK:in", ""},
		"another origin": {run.Options{Secrets: secretFor("https://other.example")}, "TYPE_TEXT:search TYPE_TEXT:user CLICK:in", ""},
		"this origin":    {run.Options{Secrets: secretFor(home)}, "TYPE_TEXT:search TYPE_TEXT:user TYPE_TEXT:pass CLICK:in", "KEY"},
		"typing off":     {run.Options{Secrets: secretFor(home), NoTyping: true}, "CLICK:in", ""},
	} {
		q, _ := start(t, newSite("/", login), run.Task{Goal: "sign in"}, c.opts).Advance(t.Context())
		if got := optionIDs(q.Choice.Options); got != c.options+" WAIT DONE BLOCKED REVIEW" || optionIDs(q.Choice.Values) != c.values {
			t.Errorf("%s: options %s, values %v", name, got, q.Choice.Values)
		}
	}
}

func TestChooserCannotMisplaceASecret(t *testing.T) {
	for _, answer := range []policy.Answer{
		{Choice: "TYPE_TEXT:search", Value: "KEY"},
		{Choice: "TYPE_TEXT:search", Text: new("{{KEY}}")},
		{Choice: "TYPE_TEXT:pass", Text: new("a guess")},
	} {
		s := newSite("/", login)
		drive(t, start(t, s, run.Task{Goal: "sign in"}, run.Options{Secrets: secretFor(home)}), &script{answers: []policy.Answer{answer}}, run.NeedsDecision)
		s.want(t)
	}
}

func TestWrittenSecretStaysOnItsOrigins(t *testing.T) {
	s := newSite("/", login)
	task := run.Task{Plan: plan(`{"type":"type","target":"Password","text":"{{KEY}}"}`)}
	got := drive(t, start(t, s, task, run.Options{Secrets: secretFor("https://other.example"), PlanOnly: true}), nil, run.Blocked)
	contains(t, got.Message, "not allowed on the origin "+home)
	s.want(t)
}

func TestPasswordIsHiddenBeforeItIsTyped(t *testing.T) {
	for _, task := range []run.Task{
		{Goal: "sign in", Values: map[string]string{"user": "ada", "password": "hunter2"}},
		{Goal: "sign in with hunter2", Values: map[string]string{"user": "ada", "x": "hunter2"}, Plan: plan(`{"type":"click","target":"Accept"},{"type":"type","target":"pass","text":"{{x}}"}`)},
	} {
		q, _ := start(t, newSite("/", login), task, run.Options{}).Advance(t.Context())
		if asked := toJSON(q); strings.Contains(asked, "hunter2") || !strings.Contains(asked, "ada") {
			t.Errorf("asked %s", asked)
		}
	}
}

func TestPasswordsAppearNowhere(t *testing.T) {
	for name, c := range map[string]struct {
		step, saved string
		values      map[string]string
		secrets     []run.Secret
	}{
		"a secret":     {`{"type":"type","target":"Password","text":"{{KEY}}"}`, "{{KEY}}", nil, secretFor(home)},
		"a value":      {`{"type":"type","target":"Password","text":"{{pw}}"}`, "{{pw}}", map[string]string{"pw": "hunter 2&"}, nil},
		"written out":  {`{"type":"type","target":"Password","text":"hunter 2&"}`, "{{PASSWORD}}", nil, nil},
		"at the focus": {`{"type":"type","text":"hunter 2&"}`, "{{PASSWORD}}", nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			const echo = "/in?p=hunter+2%26"
			s := newSite("/", login, echo, `<title>hunter 2&amp;</title><button id=me>`+strings.Repeat("x", 70)+` hunter 2&amp;</button><p off>sign hunter 2&amp;</p>`)
			s.handlers["in"] = func() { s.path = echo }
			out, chooser := &bytes.Buffer{}, picks("CLICK:me", "DONE")
			opts := run.Options{Secrets: c.secrets, Redactor: redact.New(), Trace: trace.NewWriter(out, trace.Options{})}
			task := run.Task{Goal: "sign in with hunter 2&", Values: c.values, Checks: checks("url-contains:/never"), Plan: plan(c.step + `,{"type":"click","target":"Sign in"}`)}
			result := drive(t, start(t, s, task, opts), chooser, run.CheckFailed)
			later := drive(t, start(t, s, run.Task{Goal: "look"}, run.Options{Redactor: opts.Redactor}), nil, run.NeedsDecision)
			contains(t, s.did[0], "=hunter 2&")
			if all := toJSON(result) + toJSON(later) + toJSON(chooser.asked) + out.String(); strings.Contains(all, "hunt") || *result.Replay.Plan[0].Text != c.saved {
				t.Errorf("the password shows, or is not saved as %s:\n%s", c.saved, all)
			}

			again := newSite("/", login, echo, s.pages[echo])
			again.handlers["in"] = func() { again.path = echo }
			secrets := secretFor(home)
			secrets[0].Name = strings.Trim(c.saved, "{}")
			drive(t, start(t, again, result.Replay, run.Options{Secrets: secrets, PlanOnly: true}), nil, run.CheckFailed)
			again.want(t, s.did...)
		})
	}
}

func TestHistoryNamesATypedPassword(t *testing.T) {
	for _, steps := range []string{
		`{"type":"type","target":"Password","text":"x"}`,
		`{"type":"click","target":"Password"},{"type":"type","text":"x"}`,
	} {
		task := run.Task{Goal: "sign in", Plan: plan(steps), Checks: checks("text-contains:never")}
		contains(t, drive(t, start(t, newSite("/", login), task, run.Options{}), nil, run.NeedsDecision).Question.Prompt, `with "{{PASSWORD}}"`)
	}
}
