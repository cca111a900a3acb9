package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/verify"
)

func init() { register(newSelftestCommand) }

func newSelftestCommand(a *process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "selftest",
		Short: "Check the loop and its rules, with no browser or network",
		Long:  "Check the loop and its rules, with no browser or network. The exit code is 1 if a check fails.",
		Args:  cobra.NoArgs,
	}
	live := cmd.Flags().Bool("live", false, "also put one question to Jev, which needs TYPESAFE_API_KEY")
	model := cmd.Flags().String("model", "", "the `name` of the model for --live")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, failed := cmd.Context(), false
		check := func(name string, err error) {
			if err != nil {
				failed = true
				fmt.Fprintf(a.stdout, "fail  %s: %v\n", name, err)
			} else {
				fmt.Fprintf(a.stdout, "pass  %s\n", name)
			}
		}
		check("a goal is reached and verified", expectRun(ctx, policy.Keyword{}, run.Verified, "Returns"))
		check("a false claim of done fails its check", expectRun(ctx, choosers.Script(policy.Done), run.CheckFailed))
		check("a pick that was not offered does nothing", expectRun(ctx, choosers.Script("CLICK:e99"), run.Interrupted))
		check("a pick under the floor is escalated", expectOutcome(ctx, policy.Keyword{}, 1, policy.OutcomeEscalate))
		check("a chooser's failure is an error", expectOutcome(ctx, choosers.Script(), 0, policy.OutcomeError))
		if *live {
			check(askJev(ctx, a, *model))
		}
		if ctx.Err() != nil {
			return exitBadInput
		}
		if failed {
			fmt.Fprintln(a.stdout, "selftest: FAIL")
			return exitFailed
		}
		fmt.Fprintln(a.stdout, "selftest: PASS")
		return nil
	}
	return cmd
}

var selftestRequest = choosers.Request{
	Goal: "Open the returns policy", State: "Help. Choose a topic: Shipping, Returns.",
	Options: []choosers.Option{{ID: "shipping", Label: "Shipping"}, {ID: "returns", Label: "Returns"}},
}

func expectOutcome(ctx context.Context, c policy.Chooser, floor float64, want policy.Outcome) error {
	if got := choosers.Ask(ctx, c, selftestRequest.Question(), floor).Outcome; got != string(want) {
		return fmt.Errorf("the outcome is %s, not %s", got, want)
	}
	return nil
}

func askJev(ctx context.Context, a *process, model string) (name string, err error) {
	name = "Jev answers"
	settings, err := a.settings()
	if err != nil {
		return name, err
	}
	var pool choosers.Pool
	defer pool.Close()
	set, err := pool.ForProvider(choosers.Jev, settings, choosers.Flags{Model: model})
	if err != nil {
		return name, err
	}
	d := choosers.Decide(ctx, set.Chooser, selftestRequest)
	if d.Error != "" {
		return name, errors.New(d.Error)
	}
	return fmt.Sprintf("%s: %s said %s in %d ms", name, *d.Model, d.Outcome, d.LatencyMS), nil
}

func expectRun(ctx context.Context, c policy.Chooser, want run.Status, clicks ...string) error {
	checks, err := verify.Parse("url-contains:/Returns", "text-contains:all about returns")
	if err != nil {
		return err
	}
	var site helpSite
	result, err := run.Do(ctx, &site, c, run.Task{Goal: selftestRequest.Goal, Checks: checks}, run.Options{MaxSteps: 3})
	if err != nil {
		return err
	}
	if result.Status != want || !slices.Equal(site.clicks, clicks) {
		return fmt.Errorf("the run ended %s after the clicks %q, not %s after %q", result.Status, site.clicks, want, clicks)
	}
	return nil
}

// helpSite is a surface in memory: a page of links, each to a page of its own.
type helpSite struct{ clicks []string }

var helpLinks = []observe.Control{
	{ID: "e1", Role: "link", Name: "Shipping", Can: observe.Click, InView: true},
	{ID: "e2", Role: "link", Name: "Returns", Can: observe.Click, InView: true},
}

func (s *helpSite) Observe(context.Context) (*observe.Observation, error) {
	topic := "Help"
	if len(s.clicks) > 0 {
		topic = s.clicks[len(s.clicks)-1]
	}
	text := "All about " + topic
	return &observe.Observation{
		URL: "https://shop.example/" + topic, Title: topic, Controls: helpLinks,
		Passages: []observe.Passage{{Text: text, Shown: text}},
	}, nil
}

func (s *helpSite) Act(_ context.Context, a action.Action) (action.Outcome, error) {
	i := slices.IndexFunc(helpLinks, func(c observe.Control) bool { return c.ID == a.Target })
	if a.Type != action.Click || i < 0 {
		return action.Outcome{}, action.ErrRefused
	}
	s.clicks = append(s.clicks, helpLinks[i].Name)
	return action.Outcome{}, nil
}
