package transport

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/app/files"
	"github.com/jev-mcp/jev-mcp/pkg/run"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// job is a run together with what the server keeps about it between calls.
type job struct {
	// args are those of the call that began it.
	args runInput
	task run.Task
	// run is nil while the browser is still being downloaded.
	run       *run.Run
	trace     *trace.Writer
	tracePath string
	// opened is the browser as the run's first screenshot shows it.
	opened pageState
	// call is the one that is driving the run now.
	call *call

	// token is what continues the job: a resume token or, if round is set, the
	// state of an input_required round.
	token string
	round *round
	// declined is set once the host has refused to sample for this run.
	declined bool
}

// voidedToken remembers why a token stopped working.
type voidedToken struct{ token, why string }

const (
	rememberedTokens = 200
	spent            = "it was already used"
)

// hold keeps j as the one stopped run, under a new token.
func (s *toolServer) hold(j *job) string {
	j.token = strings.ToLower(rand.Text()[:12])
	s.held = j
	return j.token
}

// lookup returns the stopped run that token continues. It does not spend the token.
func (s *toolServer) lookup(token string) (*job, error) {
	if s.held != nil && s.held.token == token {
		return s.held, nil
	}
	for _, v := range s.voided {
		if v.token == token {
			return nil, fmt.Errorf("resume: the token is void, because %s; %s", v.why, s.wayOn())
		}
	}
	return nil, errors.New("resume: unknown token; " + s.wayOn())
}

func (s *toolServer) wayOn() string {
	if s.held != nil {
		return "use the token of the latest result"
	}
	return "start again with a goal"
}

// release takes the stopped run out of the server's keeping, and voids its token.
func (s *toolServer) release(why string) *job {
	j := s.held
	s.held = nil
	s.voided = append(s.voided[max(len(s.voided)-rememberedTokens, 0):], voidedToken{j.token, why})
	return j
}

// void ends the stopped run, if there is one.
func (s *toolServer) void(why string) {
	if s.held != nil {
		_ = s.release(why).trace.Close() // Its last result has told of any failure.
	}
}

// savePlan stores what a finished run did, and returns the file's path.
func savePlan(b *browser, res *run.Result) (string, error) {
	path, err := b.folder.PlanPath()
	if err != nil {
		return "", err
	}
	file := files.TaskFile{Start: res.Replay.URL, Hosts: files.Hosts(res.Visited...), Tasks: []files.Task{files.TaskOf(res.Replay)}}
	if err := files.SaveTasks(path, file); err != nil {
		return "", err
	}
	return path, nil
}
