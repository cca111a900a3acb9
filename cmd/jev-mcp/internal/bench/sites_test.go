package bench_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/bench"
	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

var sitesPath = filepath.Join(testkit.Root(), "testdata", "bench", "sites.json")

func sites(t *testing.T) []bench.Case {
	t.Helper()
	cases, warnings, err := bench.Load(sitesPath)
	if err != nil || len(warnings) > 0 || len(cases) < 60 {
		t.Fatalf("%d cases, warnings %q, error %v", len(cases), warnings, err)
	}
	return cases
}

// A model that knows the answers gets full marks through the real client, so
// every case is within the server's limits and can be answered.
func TestEveryShippedCaseCanBeAnswered(t *testing.T) {
	cases := sites(t)
	srv := testkit.SystemOneServer(func(r testkit.ModelRequest) testkit.ModelReply {
		toChoice := strings.NewReplacer("id:", "", policy.ReservedDone, policy.Done, policy.ReservedStuck, policy.Blocked)
		return testkit.ModelReply{Choice: toChoice.Replace(cases[r.N].Expect)}
	})
	defer srv.Close()
	jev, err := policy.NewSystemOne(policy.SystemOneConfig{BaseURL: srv.URL, APIKey: testkit.ModelKey})
	if err != nil {
		t.Fatal(err)
	}
	report := bench.Run(t.Context(), cases, []bench.Entrant{
		{Name: "informed", Chooser: jev}, {Name: "idle", Chooser: choosers.Script("WAIT")},
	}, bench.Options{Repeats: 1})
	if s := report.Summary["informed"]; s.Correct != len(cases) || s.Stops.Decisions < 15 || s.Picks.Decisions < 30 || s.CostUSD == 0 {
		t.Errorf("the informed model scored %+v", s)
	}
	if s := report.Summary["idle"]; s.Correct != 0 || s.Coverage != 1 {
		t.Errorf("a model that only waits scored %+v", s)
	}
}

func TestShippedCasesNameNoMachine(t *testing.T) {
	data, err := os.ReadFile(sitesPath)
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`127\.0\.0\.1|localhost:|/usr/share/|node_modules`).Find(data); found != nil {
		t.Errorf("the fixtures hold %q", found)
	}
}

type blankSurface struct{}

func (blankSurface) Observe(context.Context) (*observe.Observation, error) {
	return &observe.Observation{URL: "https://blank.example/", Controls: []observe.Control{{ID: "e1", Role: "button", Name: "Go", Can: observe.Click}}}, nil
}

func (blankSurface) Act(context.Context, action.Action) (action.Outcome, error) {
	return action.Outcome{}, nil
}

func TestShippedCasesHaveTodaysInstructions(t *testing.T) {
	r, err := run.New(blankSurface{}, run.Task{Goal: "Go"}, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	q, result := r.Advance(t.Context())
	if result != nil {
		t.Fatalf("the run asked nothing: %s", result.Message)
	}
	for _, c := range sites(t) {
		if c.Run.Instructions != q.Choice.Instructions {
			t.Fatalf("%s has old instructions; run: go run ./cmd/jev-mcp/internal/bench/capture", c.Name)
		}
	}
}
