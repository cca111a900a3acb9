package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/outline"
	"github.com/jev-mcp/jev-mcp/internal/receipt"
	"github.com/jev-mcp/jev-mcp/pkg/transport/internal/render"
)

// peekPatience is how long a call that only looks on waits for its turn. It is
// enough for a step sent just before, and still lets a long run be watched.
const peekPatience = 5 * time.Second

// call is one tool call.
type call struct {
	request mcp.CallToolRequest
	started time.Time
	report  func(message string)
	// placed lets the wire pass on the client's next call.
	placed   func()
	settings config.Settings

	session *app.Session
	turn    *app.Turn
	// driving says that the turn came, to use the browser. comesBack is the token of a round.
	driving   bool
	comesBack string
	// notes are things to tell the caller that are not part of a run.
	notes []string
	// effectsBefore is the id of the browser's last effect before the call's turn came.
	effectsBefore int
}

// join puts the call in its session's queue.
func (s *toolServer) join(ctx context.Context, c *call, name, token string) (_ context.Context, err error) {
	defer c.placed()
	ctx, c.session, c.turn, err = s.sessions.Join(ctx, app.Arrival{Tool: c.request.Params.Name, Session: name, Token: token})
	return ctx, err
}

// drive reads the settings, and waits for the turn of a call that uses the
// browser. One that can no longer be used is closed first.
func (s *toolServer) drive(ctx context.Context, c *call, name, token string) (context.Context, error) {
	ctx, err := s.join(ctx, c, name, token)
	if err == nil {
		err = s.configure(c)
	}
	if err != nil {
		return nil, err
	}
	busy, err := c.turn.Wait(ctx, c.pauseAt())
	if err != nil {
		return nil, err
	}
	if busy != "" {
		return nil, fmt.Errorf("the session %s was busy with %s for all of this call's time; call again, use another session, or end this one with jev_stop", c.session.Name, busy)
	}
	c.driving = true
	c.session.Refresh(c.settings)
	if b := c.session.Browser(); b != nil {
		c.effectsBefore = receipt.Newest(b)
	}
	c.visit(ctx, false)
	return ctx, nil
}

// peek waits a little for the turn of a call that can be answered without it.
func (s *toolServer) peek(ctx context.Context, c *call, name string) error {
	ctx, err := s.join(ctx, c, name, "")
	if err != nil {
		return err
	}
	busy, err := c.turn.Wait(ctx, c.started.Add(peekPatience))
	if busy != "" && err == nil {
		c.note("The session is still busy with " + busy + ", so this is from before that ends")
	}
	c.visit(ctx, false)
	return err
}

func (c *call) leave() {
	c.placed()
	if c.driving {
		c.session.Rest()
	}
	if c.comesBack != "" {
		c.turn.Park(c.comesBack)
	} else if c.turn != nil {
		c.turn.Leave()
	}
}

// visit tells the caller if another client has driven the session since its last call.
func (c *call) visit(ctx context.Context, drives bool) {
	if c.session.Visit(clientOf(ctx), drives) {
		c.note("Another client has driven the session " + c.session.Name + " since your last call; to work apart, use a session of your own")
	}
}

// start opens the session's browser.
func (c *call) start(ctx context.Context, settings config.Settings) error {
	notes, err := c.session.Start(ctx, settings, c.pauseAt(), c.report)
	c.note(notes...)
	return err
}

// namedSessions lists the open sessions, unless the default is the only one.
func (s *toolServer) namedSessions() []string {
	open := s.sessions.Open()
	if slices.Equal(open, []string{app.DefaultSession}) {
		return nil
	}
	return open
}

// noBrowser says that the call's session has no browser, and why.
func (s *toolServer) noBrowser(c *call) error {
	message := "no browser is open; start one with jev_run and a url"
	if open := s.sessions.Open(); open != nil {
		message = fmt.Sprintf("no browser is open in the session %s; start one with jev_run and a url, or give session one of: %s", c.session.Name, strings.Join(open, ", "))
	}
	if c.driving && c.session.Gone() != "" {
		message = c.session.Gone() + ", with its pages and cookies; " + message
	}
	return errors.New(message)
}

func (c *call) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(c.notes, note) {
			c.notes = append(c.notes, note)
		}
	}
}

// unsaved notes that a file could not be written, if err is not nil.
func (c *call) unsaved(err error) {
	if err != nil {
		c.note(app.Unsaved(err))
	}
}

// remarks returns all that a result should mention: the call's notes, what happened
// while no step was watching, and then its own notes.
func (c *call) remarks(own []string) render.Remarks {
	var news []string
	var summary string
	if b := c.session.Browser(); b != nil {
		news, summary = c.session.Told.News(b, c.effectsBefore, c.session.Redactor.String)
	}
	if news != nil {
		c.note("Since the last result: " + strings.Join(news, "; "))
	}
	return render.Remarks{Notes: slices.Concat(c.notes, own), Errors: summary}
}

// form says how to write a call's result.
func (s *toolServer) form(ctx context.Context, c *call) render.Form {
	settings := c.settings
	if settings.Results == "" {
		settings, _, _ = s.load() // With an error come the defaults.
	}
	form := render.Form{Redactor: s.sessions.Redactor, TextOnly: settings.Results == config.ResultsText, Shown: new(outline.Shown)}
	// The result of a call that was cancelled reaches nobody.
	if c.driving && !errors.Is(ctx.Err(), context.Canceled) {
		form.Shown = c.session.Shown(clientOf(ctx))
	}
	return form
}

// seesImages reports whether image input was declared. The call's own argument wins.
func (c *call) seesImages(ctx context.Context, argument *bool) bool {
	return *cmp.Or(argument, new(c.settings.ImageInput || declaresImages(ctx)))
}

// pauseAt is when a call starts nothing more, so that what it has begun can
// end within its budget.
func (c *call) pauseAt() time.Time {
	budget := time.Duration(c.settings.CallBudgetMS) * time.Millisecond
	return c.started.Add(budget - min(budget/5, 8*time.Second))
}

// withDeadline ends what is still going at the end of the call's budget. An
// action that began in time is always left long enough to settle.
func (c *call) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	const toReply, toSettle = 500 * time.Millisecond, 4 * time.Second
	budget := time.Duration(c.settings.CallBudgetMS) * time.Millisecond
	left := max(time.Until(c.started.Add(budget-toReply)), time.Until(c.pauseAt())+toSettle, toSettle)
	return context.WithTimeoutCause(ctx, left, fmt.Errorf("the call's %v (callBudgetMs) ran out: %w", budget, context.DeadlineExceeded))
}
