package stream

import (
	"cmp"
	"slices"

	"github.com/jev-mcp/jev-mcp/internal/timeline"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// timeline returns the runs, newest first. Only the newest can still be waiting, and only while its browser is there.
func (h history) timeline(c Condition) (runs []*timeline.Run) {
	for _, e := range slices.Backward(append(slices.Clip(h.earlier), h.current)) {
		isOpen := e.id == h.current.id && e.canGoOn(c)
		r := e.timeline(isOpen)
		switch {
		case r == nil:
			continue
		case isOpen:
			r.Await(c.Dialog)
		default:
			r.Abandon()
		}
		runs = append(runs, r)
	}
	return runs
}

func (e entry) canGoOn(c Condition) bool { return !e.closed && c.Closed == "" && c.Lost == "" }

// timeline returns nil if nothing has happened yet.
func (e entry) timeline(isOpen bool) *timeline.Run {
	records := slices.Clip(e.records)
	if records == nil && e.outlook == nil && e.batch == nil {
		records = e.progress.records()
	}
	for _, o := range []*trace.Outlook{e.outlook, e.batch} {
		if o != nil {
			outlook := *o
			outlook.Closed = !isOpen
			records = append(records, &outlook)
		}
	}
	runs := timeline.RunsOf((&trace.Trace{Records: records}).Timeline())
	if runs == nil {
		return nil
	}
	r := runs[len(runs)-1]
	r.ID = e.id
	return r
}

// sign says in a word how a session is doing, for the list of sessions.
func (e entry) sign(c Condition) (timeline.Tone, string) {
	waits := cmp.Or(cmp.Or(e.stop, new(trace.Episode)).Waiting, new(trace.Waiting))
	switch {
	case c.Lost != "":
		return timeline.Bad, "gone"
	case c.Closed != "":
		return timeline.Plain, "stopped"
	case e.closed:
	case e.outlook != nil:
		return timeline.Busy, "running"
	case c.Dialog != "" || waits.Question != "" || waits.Approval != nil:
		return timeline.Open, "waiting"
	}
	return "", ""
}

// records stands in for those of a run that has only told of its steps.
func (p progress) records() (records []trace.Record) {
	if p.Status == "" {
		return nil
	}
	for _, s := range p.Steps {
		move := trace.Move{Step: s.Step, Operation: s.Operation, Target: s.Target, Probability: s.Probability, Status: s.Status, Reason: s.Reason}
		if s.Probability != nil || s.Status == "decision" {
			records = append(records, &trace.Step{Move: move, Decision: &trace.Decision{Pick: new(s.Operation + ":"), LatencyMS: s.LatencyMS}})
		}
		if s.Status != "decision" {
			records = append(records, &trace.Act{Move: move, OptionID: s.Operation})
		}
	}
	if p.Status == "running" {
		return append(records, &trace.Outlook{Goal: p.Goal})
	}
	return append(records, &trace.Episode{Goal: p.Goal, Status: p.Status, Message: p.Message})
}
