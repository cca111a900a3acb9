// Package choosers builds a chooser from settings or command-line flags, and
// keeps its connections, and what it learned of its server, between runs.
package choosers

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// The providers, as results and traces name them.
const (
	Jev      = "jev"
	OpenAI   = "openai"
	Keyword  = "keyword"
	Scripted = "scripted"
)

// Provider returns the provider that a flag or a policy names.
func Provider(name string) (string, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case Jev, config.PolicyTypeSafe:
		return Jev, nil
	case OpenAI, "compatible", "openai-compatible":
		return OpenAI, nil
	case Keyword, "mock":
		return Keyword, nil
	case Scripted:
		return Scripted, nil
	}
	return "", fmt.Errorf("unknown provider %q; use jev, openai, mock or scripted", name)
}

// Flags override the settings. Zero fields leave them as they are.
type Flags struct {
	// Model is, for the scripted provider, its picks with commas between.
	Model   string
	Timeout time.Duration

	// The rest are for the openai provider alone, so that its key and address
	// never go to Jev when both are compared.
	BaseURL, APIKey         string
	MaxTokens               int
	InputPrice, OutputPrice *float64
}

// Set is who answers a run's questions. A nil member is left to the MCP host's
// model or the caller.
type Set struct {
	Chooser policy.Chooser
	Writer  policy.Writer
	// Provider and Model name the Chooser.
	Provider, Model string
}

// Pool hands out the same chooser for as long as its settings stay the same.
// The zero value is ready, and it is safe for concurrent use.
type Pool struct {
	mu     sync.Mutex
	jev    slot[policy.SystemOneConfig, *policy.SystemOne]
	openAI slot[policy.OpenAIConfig, *policy.OpenAI]
}

// ForPolicy returns the set of a server's run. Under the policy "pi" it has no
// Chooser.
func (p *Pool) ForPolicy(s config.Settings) (Set, error) {
	if s.Policy == config.PolicyHost {
		return p.withWriter(Set{Provider: s.Policy}, s, Flags{})
	}
	return p.ForProvider(s.Policy, s, Flags{})
}

// ForProvider returns the set of the named provider, whatever the policy.
func (p *Pool) ForProvider(name string, s config.Settings, f Flags) (Set, error) {
	provider, err := Provider(name)
	if err != nil {
		return Set{}, err
	}
	set := Set{Provider: provider}
	switch provider {
	case Jev:
		c, err := p.systemOne(s.TypeSafe, f)
		if err != nil {
			return Set{}, err
		}
		set.Chooser, set.Model = c, cmp.Or(f.Model, s.TypeSafe.Model)
	case OpenAI:
		c, err := p.chat(s.OpenAI, f)
		if err != nil {
			return Set{}, err
		}
		return Set{Chooser: c, Writer: c, Provider: provider, Model: cmp.Or(f.Model, s.OpenAI.Model)}, nil
	case Keyword:
		set.Chooser, set.Model = policy.Keyword{}, policy.KeywordModel
	case Scripted:
		if f.Model == "" {
			return Set{}, errors.New("the scripted provider takes its picks as the model, as in --model 'Library Reference,DONE'")
		}
		picks := strings.Split(f.Model, ",")
		for i := range picks {
			picks[i] = strings.TrimSpace(picks[i])
		}
		set.Chooser, set.Model = Script(picks...), scriptedModel
	}
	return p.withWriter(set, s, f)
}

func (p *Pool) withWriter(set Set, s config.Settings, f Flags) (Set, error) {
	if s.TextModel != config.PolicyOpenAI {
		return set, nil
	}
	f.Model = "" // it names the chooser's
	writer, err := p.chat(s.OpenAI, f)
	if err != nil {
		return Set{}, fmt.Errorf("textModel: %w", err)
	}
	set.Writer = writer
	return set, nil
}

func (p *Pool) systemOne(s config.TypeSafe, f Flags) (*policy.SystemOne, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.jev.get(policy.NewSystemOne, policy.SystemOneConfig{
		BaseURL: s.BaseURL, APIKey: s.APIKey, Model: cmp.Or(f.Model, s.Model),
		MaxOptions: s.MaxOptions, InputPrice: s.Price, Timeout: f.Timeout,
	})
}

func (p *Pool) chat(s config.OpenAI, f Flags) (*policy.OpenAI, error) {
	model := cmp.Or(f.Model, s.Model)
	if model == "" {
		return nil, errors.New("openai needs a model: set OPENAI_MODEL or openai.model, or pass --model (for bench, --chooser openai:MODEL)")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.openAI.get(policy.NewOpenAI, policy.OpenAIConfig{
		BaseURL: cmp.Or(f.BaseURL, s.BaseURL), APIKey: cmp.Or(f.APIKey, s.APIKey), Model: model,
		MaxTokens: f.MaxTokens, InputPrice: f.InputPrice, OutputPrice: f.OutputPrice, Timeout: f.Timeout,
	})
}

// Close drops the pool's idle connections. Its choosers still work.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jev.close()
	p.openAI.close()
}
