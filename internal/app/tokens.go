package app

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const rememberedTokens = 200

// Job is a stopped run, with whatever its caller keeps beside it.
type Job interface {
	// End says that it will not be resumed.
	End()
}

// Stopped holds a session's one stopped run under a token that works once. It
// is changed only in a turn, but may be asked at any time whose a token is.
type Stopped struct {
	mu    sync.Mutex
	job   Job
	token string
	// voided remembers why tokens stopped working.
	voided []voidedToken
}

type voidedToken struct{ token, why string }

// Hold keeps a job, and returns its new token.
func (s *Stopped) Hold(job Job) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.job, s.token = job, strings.ToLower(rand.Text()[:12])
	return s.token
}

// Job returns the stopped run, or nil.
func (s *Stopped) Job() Job { return s.job }

// Lookup returns the job that a token continues. It does not spend the token.
func (s *Stopped) Lookup(token string) (Job, error) {
	wayOn := "start again with a goal"
	if s.job != nil {
		wayOn = "use the token of the latest result"
	}
	switch why, known := s.fate(token); {
	case !known:
		return nil, errors.New("resume: unknown token; " + wayOn)
	case why != "":
		return nil, fmt.Errorf("resume: the token is void, because %s; %s", why, wayOn)
	}
	return s.job, nil
}

// fate says whether a token was ever this session's and, if it is void, why.
func (s *Stopped) fate(token string) (why string, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range s.voided {
		if v.token == token {
			return v.why, true
		}
	}
	return "", s.job != nil && s.token == token
}

// Spend lets go of the job, which goes on, and voids its token.
func (s *Stopped) Spend() { s.release("it was already used") }

// Void ends the stopped run, if there is one.
func (s *Stopped) Void(why string) {
	if job := s.job; job != nil {
		s.release(why)
		job.End()
	}
}

func (s *Stopped) release(why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.job = nil
	s.voided = textkit.Last(append(s.voided, voidedToken{s.token, why}), rememberedTokens)
}
