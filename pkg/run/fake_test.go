package run_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

const home = "https://app.example"

// site is a Surface over pages of markup. Links lead to other pages and fields
// keep their text; a click on anything else calls its handler.
type site struct {
	pages    map[string]string
	path     string
	handlers map[string]func()
	values   map[string]string
	dialog   *observe.Dialog
	blocked  string
	panes    []observe.Pane

	// fault is asked before every action, waits included, and unreadable before every reading.
	fault      func(context.Context, action.Action) error
	unreadable func() error
	onWait     func(action.Action)

	// did holds the inputs that arrived, as in "click save" or "type mail=x".
	did      []string
	readings int
}

// newSite takes paths and their markup in turn, and starts at the first.
func newSite(pages ...string) *site {
	s := &site{pages: map[string]string{}, path: pages[0], handlers: map[string]func(){}, values: map[string]string{}}
	for pair := range slices.Chunk(pages, 2) {
		s.pages[pair[0]] = pair[1]
	}
	return s
}

// on makes a click on id rewrite part of the page.
func (s *site) on(id, old, replacement string) *site {
	s.handlers[id] = func() { s.edit(old, replacement) }
	return s
}

func (s *site) edit(old, replacement string) {
	s.pages[s.path] = strings.Replace(s.pages[s.path], old, replacement, 1)
}

func (s *site) read() *observe.Observation {
	if s.dialog != nil {
		return &observe.Observation{URL: home + s.path, Dialog: s.dialog}
	}
	obs := testkit.Page(home+s.path, s.pages[s.path])
	obs.Panes = s.panes
	for i := range obs.Controls {
		if text, typed := s.values[obs.Controls[i].ID]; typed && !obs.Controls[i].Password {
			obs.Controls[i].Value = text
		}
	}
	return obs
}

func (s *site) Observe(context.Context) (*observe.Observation, error) {
	if s.readings++; s.unreadable != nil {
		if err := s.unreadable(); err != nil {
			return nil, err
		}
	}
	obs := s.read()
	obs.Blocked, s.blocked = s.blocked, ""
	return obs, nil
}

func (s *site) Act(ctx context.Context, a action.Action) (action.Outcome, error) {
	if s.fault != nil {
		if err := s.fault(ctx, a); err != nil {
			return action.Outcome{}, err
		}
	}
	if a.Type == action.Wait {
		if s.onWait != nil {
			s.onWait(a)
		}
		return action.Outcome{}, nil
	}
	c := s.read().Control(a.Target)
	if c != nil && c.CoveredBy != "" {
		return action.Outcome{}, fmt.Errorf("%w: covered by %s", action.ErrRefused, c.CoveredBy)
	}
	entry := strings.TrimSpace(string(a.Type) + " " + a.Target)
	if a.Text != nil {
		entry, s.values[a.Target] = entry+"="+*a.Text, *a.Text
	}
	if a.Submit {
		entry += " +Enter"
	}
	switch {
	case a.Type == action.Navigate:
		s.path = strings.TrimPrefix(a.URL, home)
		return action.Outcome{}, nil
	case a.Type == action.Dialog:
		entry, s.dialog = fmt.Sprint(entry, " ", *a.Accept), nil
	case s.handlers[a.Target] != nil:
		s.handlers[a.Target]()
	case c != nil && strings.HasPrefix(c.Href, home):
		s.path = strings.TrimPrefix(c.Href, home)
	case c != nil && c.Href != "":
		s.blocked = c.Href
	}
	s.did = append(s.did, entry)
	return action.Outcome{Password: a.Type == action.Type && (c == nil || c.Password)}, nil
}

func (s *site) want(t *testing.T, did ...string) {
	t.Helper()
	if !slices.Equal(s.did, did) {
		t.Errorf("the page got %q, want %q", s.did, did)
	}
}

// script is a chooser that gives its answers in turn, then repeats the last.
type script struct {
	answers []policy.Answer
	asked   []policy.Question
}

func picks(ids ...string) *script {
	s := &script{}
	for _, id := range ids {
		s.answers = append(s.answers, policy.Answer{Choice: id})
	}
	return s
}

func (s *script) Choose(_ context.Context, q policy.Question) (policy.Answer, error) {
	s.asked = append(s.asked, q)
	return s.answers[min(len(s.asked), len(s.answers))-1], nil
}

type chooserFunc func(context.Context, policy.Question) (policy.Answer, error)

func (f chooserFunc) Choose(ctx context.Context, q policy.Question) (policy.Answer, error) {
	return f(ctx, q)
}

type writerFunc func(policy.TextQuestion) string

func (f writerFunc) Write(_ context.Context, q policy.TextQuestion) (string, error) { return f(q), nil }

func checks(specs ...string) []verify.Check {
	list, err := verify.Parse(specs...)
	if err != nil {
		panic(err)
	}
	return list
}

func plan(steps string) (actions []action.Action) {
	if err := json.Unmarshal([]byte("["+steps+"]"), &actions); err != nil {
		panic(err)
	}
	return actions
}

func toJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func start(t testing.TB, s run.Surface, task run.Task, opts run.Options) *run.Run {
	t.Helper()
	r, err := run.New(s, task, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// drive runs until the next stop, which must have the given status.
func drive(t *testing.T, r *run.Run, c policy.Chooser, want run.Status) *run.Result {
	t.Helper()
	result := r.Drive(t.Context(), c, nil)
	if result.Status != want {
		t.Fatalf("status %s (%s), want %s", result.Status, result.Message, want)
	}
	return result
}

func resume(t *testing.T, r *run.Run, reply run.Reply, c policy.Chooser, want run.Status) *run.Result {
	t.Helper()
	if err := r.Resume(reply); err != nil {
		t.Fatal(err)
	}
	return drive(t, r, c, want)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func optionIDs(options []policy.Option) string {
	var ids []string
	for _, o := range options {
		ids = append(ids, o.ID)
	}
	return strings.Join(ids, " ")
}
