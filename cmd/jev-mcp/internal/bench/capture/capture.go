package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/bench"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/session"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

// stage plays a scene, each time in a fresh browser context.
type stage struct {
	scene
	browser *session.Browser
	origin  string
	// effects holds, by optionKey, the checks that pass after that option.
	effects map[string][]string
}

// take is one run, stopped at the scene's question.
type take struct {
	session  *session.Session
	run      *run.Run
	question policy.Question
}

func captureScene(ctx context.Context, browser *session.Browser, s scene) (cases []bench.Case, err error) {
	origin, stop, err := s.site.serve(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	st := &stage{scene: s, browser: browser, origin: origin, effects: map[string][]string{}}
	disguise := strings.NewReplacer(origin, s.site.alias()).Replace
	for _, g := range s.goals {
		err := st.play(ctx, g, func(t *take) error {
			category, right, err := st.rightAnswers(ctx, t, g)
			if err != nil {
				return err
			}
			q := t.question
			q.State = disguise(q.State)
			q.Options = slices.Clone(q.Options)
			for i := range q.Options {
				q.Options[i].Label = disguise(q.Options[i].Label)
			}
			c := bench.Freeze(q)
			c.Name, c.Category, c.Expect, c.Also = s.site.name+"/"+g.name, category, right[0], right[1:]
			cases = append(cases, c)
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", g.name, err)
		}
	}
	return cases, nil
}

// play sets the scene for g and calls use at its question.
func (st *stage) play(ctx context.Context, g goal, use func(*take) error) error {
	s, err := st.browser.NewSession(ctx, session.Options{Width: 1280, Height: 720, AllowedOrigins: []string{st.origin}})
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	var opts run.Options
	opening := []action.Action{{Type: action.Navigate, URL: st.origin + "/" + st.path}, {Type: action.Wait, Check: st.site.ready}}
	batch, err := run.Batch(ctx, s, slices.Concat(st.site.app.SignIn(st.origin), opening, st.given), opts, time.Time{})
	if err != nil {
		return err
	}
	if batch.Stopped != "" {
		return errors.New(batch.Stopped)
	}
	t := &take{session: s}
	if t.run, err = run.New(s, run.Task{Goal: g.text}, opts); err != nil {
		return err
	}
	result := t.advance(ctx, st.text)
	for _, pick := range st.picks {
		if result != nil {
			break
		}
		i := slices.IndexFunc(t.question.Options, func(o policy.Option) bool {
			return !slices.ContainsFunc(strings.Split(pick, "|"), func(part string) bool { return !strings.Contains(o.ID+": "+o.Label, part) })
		})
		if i < 0 {
			return fmt.Errorf("no option matches %s among %v", pick, t.question.Options)
		}
		result = t.pick(ctx, i, st.text)
	}
	if result != nil {
		return fmt.Errorf("the run ended %s: %s", result.Status, result.Message)
	}
	return use(t)
}

// advance goes on to the next choice, approving what needs it, or returns the run's result.
func (t *take) advance(ctx context.Context, text string) *run.Result {
	for {
		q, result := t.run.Advance(ctx)
		switch {
		case result != nil && result.Approvable:
			_ = t.run.Resume(run.Reply{Approve: true}) // What is approvable takes an approval.
		case result != nil:
			return result
		case q.Text != nil:
			t.run.Write(text, nil)
		default:
			t.question = *q.Choice
			return nil
		}
	}
}

func (t *take) pick(ctx context.Context, option int, text string) *run.Result {
	t.run.Answer(policy.Answer{Choice: t.question.Options[option].ID, Text: &text}, nil)
	return t.advance(ctx, text)
}

// passing returns those of specs that pass on the page as it is now.
func (t *take) passing(ctx context.Context, specs ...string) (passed []string, obs *observe.Observation, err error) {
	checks, err := verify.Parse(specs...)
	if err != nil {
		return nil, nil, err
	}
	if obs, err = t.session.Observe(ctx); err != nil {
		return nil, nil, err
	}
	for i, result := range verify.Evaluate(ctx, checks, obs, t.session) {
		if result.Passed {
			passed = append(passed, specs[i])
		}
	}
	return passed, obs, nil
}

// rightAnswers asks the page which answers are right, in the form of Case.Expect.
func (st *stage) rightAnswers(ctx context.Context, t *take, g goal) (category string, right []string, err error) {
	var spec string
	switch {
	case g.link != "":
		category, spec = "link", "url-contains:"+g.link
	case g.makes != "":
		category, spec = "control", g.makes
	case g.met != "":
		category, spec, right = "done", g.met, []string{policy.ReservedDone}
	default:
		category, spec, right = "unreachable", "text-absent:"+g.lacks, []string{policy.ReservedStuck}
	}
	passed, obs, err := t.passing(ctx, spec)
	if err != nil {
		return "", nil, err
	}
	if stop := right != nil; stop != (len(passed) > 0) {
		return "", nil, fmt.Errorf("the page contradicts the scene about %s", spec)
	}
	for i, o := range t.question.Options {
		operation, target, _ := strings.Cut(o.ID, ":")
		var isRight bool
		switch {
		case g.link != "" && operation == "CLICK" && obs.Control(target) != nil:
			href := obs.Control(target).Href
			address, _, _ := strings.Cut(href, "#")
			isRight = slices.Contains([]string{href, address}, st.origin+"/"+g.link)
		case g.makes != "" && target != "":
			effects, err := st.try(ctx, g, optionKey(t.question, i))
			if err != nil {
				return "", nil, fmt.Errorf("trying %s: %w", o.Label, err)
			}
			isRight = slices.Contains(effects, g.makes)
		case g.lacks != "":
			isRight = o.ID == policy.More // a chooser cannot know that the rest is no better
		}
		if isRight {
			right = append(right, "id:"+o.ID)
		}
	}
	if right == nil {
		return "", nil, fmt.Errorf("no option is right among %v", t.question.Options)
	}
	return category, right, nil
}

// try picks one option in a take of its own, and returns the checks of the
// scene's goals that then pass.
func (st *stage) try(ctx context.Context, g goal, key string) ([]string, error) {
	if effects, tried := st.effects[key]; tried {
		return effects, nil
	}
	var specs []string
	for _, other := range st.goals {
		if other.makes != "" {
			specs = append(specs, other.makes)
		}
	}
	err := st.play(ctx, g, func(t *take) (err error) {
		for i := range t.question.Options {
			if optionKey(t.question, i) == key {
				t.pick(ctx, i, st.text) // even if that ends the run, the page shows the effect
				st.effects[key], _, err = t.passing(ctx, specs...)
				return err
			}
		}
		return errors.New("it is not offered in a second take")
	})
	return st.effects[key], err
}

// optionKey names an option across takes, in which ids differ.
func optionKey(q policy.Question, i int) string {
	describe := func(o policy.Option) string {
		operation, _, _ := strings.Cut(o.ID, ":")
		return operation + " " + o.Label
	}
	twins := 0
	for _, o := range q.Options[:i] {
		if describe(o) == describe(q.Options[i]) {
			twins++
		}
	}
	return fmt.Sprint(describe(q.Options[i]), twins)
}
