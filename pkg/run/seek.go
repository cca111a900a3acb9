package run

import (
	"context"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/match"
	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// seeker is a surface that can scroll through lists that draw only the rows in view.
type seeker interface {
	Seek(ctx context.Context, deadline time.Time, found func(*observe.Observation) bool) (limit string, err error)
}

// seek looks for a step's absent target among the rows that are not drawn. limit names what cut that short.
func (e *executor) seek(ctx context.Context, s *step) (limit string, end *ending) {
	surface, seeks := e.reader.surface.(seeker)
	if !seeks || e.dryRun {
		return "", nil
	}
	limit, err := surface.Seek(ctx, e.budget.pauseAt, func(o *observe.Observation) bool {
		e.reader.fresh = false
		r := e.resolver()
		r.page = match.New(o)
		_, t := r.resolve(s)
		return t == nil || !t.absent
	})
	if err != nil {
		return "", interrupted(ctx, stageObservation, err)
	}
	return limit, e.reader.look(ctx, stageObservation)
}
