package app

import (
	"cmp"
	"context"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// Trace is a trace in a session's folder. If its file could not be made, it has no Path and discards everything.
type Trace struct {
	*trace.Writer
	Path   string
	unmade error
}

// Err says why the trace is missing or incomplete.
func (t *Trace) Err() error { return cmp.Or(t.unmade, t.Writer.Err()) }

// NewTrace makes a trace in the folder of the open browser.
func (s *Session) NewTrace() *Trace {
	path, err := s.Folder.TracePath()
	if err != nil {
		return &Trace{unmade: err}
	}
	w, err := trace.Create(path, trace.Options{Redact: s.Redactor.String})
	if err != nil {
		return &Trace{unmade: err}
	}
	return &Trace{Writer: w, Path: path}
}

// NewRun returns a run in the open browser, which the live view follows.
func (s *Session) NewRun(task run.Task, opts run.Options) (*run.Run, error) {
	onStep := opts.OnStep
	opts.OnRecord = s.Feed.Record
	opts.OnStep = func(step run.Step) {
		s.Feed.Step(step)
		onStep(step)
	}
	r, err := s.Workspace.NewRun(task, opts)
	if err == nil {
		s.endBatches()
		s.Feed.Begin(task.Goal)
	}
	return r, err
}

// Batch does actions that are beside no run. Batches that follow each other share a trace, and a place in the live view.
func (s *Session) Batch(ctx context.Context, actions []action.Action, opts run.Options, pauseAt time.Time) (*run.BatchResult, *Trace, error) {
	if err := run.ValidateBatch(actions, opts); err != nil {
		return nil, nil, err
	}
	if s.batches == nil {
		s.batches = s.NewTrace()
		s.Feed.Begin("")
	}
	opts.Trace, opts.OnRecord = s.batches.Writer, s.Feed.Record
	result, err := run.Batch(ctx, s.Browser(), actions, opts, pauseAt)
	if err == nil {
		s.Feed.End(cmp.Or(result.Status, run.DoneUnverified), result.Stopped)
	}
	return result, s.batches, err
}

// RecordPicture gives the last batch, which wrote to a trace, the picture of where it ended.
func (s *Session) RecordPicture(t *Trace, path string) {
	record := &trace.Evidence{Screenshot: path}
	t.Write(record)
	s.Feed.Record(record)
}

func (s *Session) endBatches() {
	if s.batches != nil {
		_ = s.batches.Close() // Each batch has told of any failure to write.
		s.batches = nil
	}
}
