package run_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// Whatever is answered and whatever breaks, each input that is sent uses up one
// offered pick or one written step, and a consequential pick needs approval.
func TestNoActionRunsTwiceOrUnoffered(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "20", "rapid.checks": "600", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		oneIn := func(n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n }
		s := newSite("/", `<a id=a href=/b>Next</a><button id=pay>Pay now</button><input id=q aria-label=Query><button id=w>Written</button>`,
			"/b", `<a id=b href=/>Back</a><button id=pay>Pay now</button><a id=out href=https://other.example>Out</a>`)
		// picked is the latest offered answer, until an input uses it up.
		picked, approved, written := "", false, 0
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		s.unreadable = func() error { return map[bool]error{true: action.ErrLost}[oneIn(40, "unreadable")] }
		s.fault = func(ctx context.Context, a action.Action) error {
			if a.Type == action.Wait {
				return nil
			}
			id := map[action.Kind]string{action.Click: "CLICK:", action.Type: "TYPE_TEXT:", action.Keypress: "PRESS_ENTER:"}[a.Type] + a.Target
			isWritten := id == "CLICK:w" && written > 0
			if ctx.Err() != nil || id != picked && !isWritten || a.Target == "pay" && !approved {
				t.Fatalf("%s was sent; the pick is %q, approved %v, context %v", id, picked, approved, ctx.Err())
			}
			err := rapid.SampledFrom([]error{nil, nil, nil, nil, nil, action.ErrStale, action.ErrRefused, action.ErrTimeout}).Draw(t, "fault")
			if id == picked {
				picked, approved = "", false
			} else if !errors.Is(err, action.ErrStale) && !errors.Is(err, action.ErrRefused) {
				written--
			}
			return err
		}
		answer := func(options []policy.Option) string {
			id := rapid.SampledFrom(append(strings.Fields(optionIDs(options)), "CLICK:a", "CLICK:b", "CLICK:zz", "")).Draw(t, "choice")
			if slices.ContainsFunc(options, func(o policy.Option) bool { return o.ID == id }) {
				picked, approved = id, false
			}
			return id
		}
		chooser := chooserFunc(func(_ context.Context, q policy.Question) (policy.Answer, error) {
			if picked = ""; oneIn(40, "cancel") {
				cancel()
			}
			a := policy.Answer{Choice: answer(q.Options), Probability: new(0.9), Text: map[bool]*string{true: new("x")}[oneIn(2, "text")]}
			if oneIn(10, "doubt") {
				a.Probability, picked = nil, ""
			}
			err := rapid.SampledFrom([]error{nil, nil, nil, nil, run.ErrAskCaller, errors.New("down")}).Draw(t, "error")
			if err != nil {
				picked = ""
			}
			return a, err
		})

		const step = `{"type":"click","target":"Written"}`
		task := run.Task{Goal: "wander", Checks: checks("url-contains:/never")}
		if oneIn(2, "plan") {
			task.Plan, written = plan(step+","+step), 2
		}
		r, err := run.New(s, task, run.Options{MaxSteps: 8, MinProbability: 0.5, MaxOptions: rapid.IntRange(6, 12).Draw(t, "cap")})
		if err != nil {
			t.Fatal(err)
		}
		result := r.Drive(ctx, chooser, nil)
		for calls := 0; result.Resumable && calls < 12; calls++ {
			if oneIn(6, "page moves") {
				s.path = "/b"
			}
			var reply run.Reply
			switch kind := rapid.IntRange(0, 4).Draw(t, "reply"); {
			case kind == 0 && result.Question != nil:
				// The caller may also answer with any control of the page.
				onPage := slices.Clone(result.Question.Options)
				for _, id := range []string{"a", "b"} {
					if len(onPage) > 0 && result.Page != nil && strings.Contains(result.Page.Outline, "["+id+" ") {
						onPage = append(onPage, policy.Option{ID: "CLICK:" + id})
					}
				}
				reply.Choice = answer(onPage)
			case kind == 1:
				reply.Approve, approved = true, result.Approvable
			case kind == 2:
				reply.Text = new("y")
			case kind == 3:
				reply.Plan, picked, written = plan(step), "", written+1
			}
			if r.Resume(reply) == nil {
				result = r.Drive(ctx, chooser, nil)
			}
		}
		waits := strings.Count(fmt.Sprint(result.Replay.Plan), "{wait ")
		if result.Status == run.Verified || result.Executed != len(s.did)+waits || len(result.Replay.Plan) != result.Executed {
			t.Fatalf("the page got %q, but the result is %+v", s.did, result)
		}
	})
}
