// Package choosers builds a chooser from settings or command-line flags, and
// keeps its connections, and what it learned of its server, between runs.
package choosers

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// The providers that some commands treat specially.
const (
	Jev    = "jev"
	OpenAI = "openai"
)

// builders makes each chooser of the catalog, by its name.
var builders = map[string]func(*Pool, config.Settings, Flags) (Set, error){
	Jev: func(p *Pool, s config.Settings, f Flags) (Set, error) {
		c, err := p.systemOne(s.TypeSafe, f)
		return Set{Chooser: c, Model: cmp.Or(f.Model, s.TypeSafe.Model)}, err
	},
	OpenAI: func(p *Pool, s config.Settings, f Flags) (Set, error) {
		c, err := p.chat(s.OpenAI, f)
		return Set{Chooser: c, Writer: c, Model: cmp.Or(f.Model, s.OpenAI.Model)}, err
	},
	"keyword": func(*Pool, config.Settings, Flags) (Set, error) {
		return Set{Chooser: policy.Keyword{}, Model: policy.KeywordModel}, nil
	},
	scripted: buildScript,
}

// Provider returns the provider that a flag or a policy names.
func Provider(name string) (string, error) {
	provider := catalog.ChooserOf(name).Name
	if provider == "" {
		return "", fmt.Errorf("unknown provider %q; use one of %s", name, catalog.ProviderHelp())
	}
	return provider, nil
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

	// Names are those of the flags that the command has. For the rest, advice names the settings.
	Names policy.Names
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
	set, err := builders[provider](p, s, f)
	if err != nil {
		return Set{}, err
	}
	set.Provider = provider
	return p.withWriter(set, s, f)
}

func (p *Pool) withWriter(set Set, s config.Settings, f Flags) (Set, error) {
	if set.Writer != nil || s.TextModel != config.PolicyOpenAI {
		return set, nil
	}
	f.Model, f.Names.Model = "", "" // it names the chooser's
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
		MaxOptions: s.MaxOptions, InputPrice: s.Price,
		Timeout: cmp.Or(f.Timeout, time.Duration(s.TimeoutMS)*time.Millisecond), Names: f.typeSafeNames(),
	})
}

func (p *Pool) chat(s config.OpenAI, f Flags) (*policy.OpenAI, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.openAI.get(policy.NewOpenAI, policy.OpenAIConfig{
		BaseURL: cmp.Or(f.BaseURL, s.BaseURL), APIKey: cmp.Or(f.APIKey, s.APIKey), Model: cmp.Or(f.Model, s.Model),
		MaxTokens: cmp.Or(f.MaxTokens, s.MaxTokens), InputPrice: f.InputPrice, OutputPrice: f.OutputPrice,
		Timeout: cmp.Or(f.Timeout, time.Duration(s.TimeoutMS)*time.Millisecond), Names: f.openAINames(),
	})
}

// Close drops the pool's idle connections. Its choosers still work.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jev.close()
	p.openAI.close()
}
