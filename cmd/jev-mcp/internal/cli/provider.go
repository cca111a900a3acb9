package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jev-mcp/jev-mcp/internal/app/choosers"
	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/catalog"
	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// providerFlags are the flags that say who chooses.
type providerFlags struct {
	set                              *pflag.FlagSet
	provider                         *string
	model, baseURL, apiKeyEnv        string
	maxTokens                        int
	inputPrice, outputPrice, seconds float64
	pool                             choosers.Pool
}

// addProviderFlags gives cmd --provider and the flags of addModelFlags.
func addProviderFlags(cmd *cobra.Command) *providerFlags {
	provider := cmd.Flags().String("provider", choosers.Jev, "the chooser's `name`: "+catalog.ProviderHelp())
	p := addModelFlags(cmd)
	p.provider = provider
	return p
}

// addModelFlags gives cmd --model, --timeout and the openai provider's flags.
func addModelFlags(cmd *cobra.Command) *providerFlags {
	f := cmd.Flags()
	p := &providerFlags{set: f}
	f.StringVar(&p.model, "model", "", "the model's `name`; for scripted, the picks with commas between")
	f.Float64Var(&p.seconds, "timeout", 0, "`seconds` for one decision (default 30 for jev, 120 for openai)")
	f.StringVar(&p.baseURL, "base-url", "", "openai: the server's `URL`, up to /chat/completions")
	f.StringVar(&p.apiKeyEnv, "api-key-env", "", "openai: the environment `variable` that holds the key")
	f.IntVar(&p.maxTokens, "max-tokens", 0, "openai: the most tokens in a reply, thinking included (default 800, rising to 16384 if the model needs it)")
	f.Float64Var(&p.inputPrice, "input-price", 0, "openai: US `dollars` per million input tokens")
	f.Float64Var(&p.outputPrice, "output-price", 0, "openai: US `dollars` per million output tokens")
	return p
}

// typed reports whether --provider was given.
func (p *providerFlags) typed() bool { return p.set.Changed("provider") }

// timeout is --timeout, or zero.
func (p *providerFlags) timeout() time.Duration {
	return time.Duration(p.seconds * float64(time.Second))
}

// choosers builds what --provider names. Call close when done with it.
func (p *providerFlags) choosers(a *process, s config.Settings) (choosers.Set, error) {
	set, err := p.build(a, s, *p.provider, p.model)
	if set.Provider == choosers.Jev && set.Writer == nil && (p.baseURL != "" || p.apiKeyEnv != "") {
		a.warn("--base-url and --api-key-env are for openai alone; jev reads TYPESAFE_BASE_URL and TYPESAFE_API_KEY")
	}
	return set, err
}

func (p *providerFlags) build(a *process, s config.Settings, provider, model string) (choosers.Set, error) {
	const day, dearest = 24 * 60 * 60, 1e6
	if err := errors.Join(
		checkRange("timeout", p.seconds, day),
		checkRange("input-price", p.inputPrice, dearest),
		checkRange("output-price", p.outputPrice, dearest),
	); err != nil {
		return choosers.Set{}, err
	}
	if p.set.Changed("max-tokens") && p.maxTokens < 1 {
		return choosers.Set{}, errors.New("--max-tokens must be at least 1")
	}
	provider, err := choosers.Provider(provider)
	if err != nil {
		return choosers.Set{}, err
	}
	flags := choosers.Flags{Model: model, Timeout: p.timeout(), BaseURL: p.baseURL, MaxTokens: p.maxTokens, Names: p.names()}
	if p.set.Changed("input-price") {
		flags.InputPrice = &p.inputPrice
	}
	if p.set.Changed("output-price") {
		flags.OutputPrice = &p.outputPrice
	}
	if p.apiKeyEnv != "" && (provider == choosers.OpenAI || s.TextModel == config.PolicyOpenAI) {
		if flags.APIKey = strings.TrimSpace(a.getenv(p.apiKeyEnv)); flags.APIKey == "" {
			return choosers.Set{}, fmt.Errorf("--api-key-env: %s is not set", variableName(p.apiKeyEnv))
		}
	}
	return p.pool.ForProvider(provider, s, flags)
}

// names says what advice should call each field. A flag beats a setting, so changing it always works.
func (p *providerFlags) names() policy.Names {
	names := policy.Names{BaseURL: "--base-url", Model: "--model", Timeout: "--timeout", MaxTokens: "--max-tokens"}
	if p.provider == nil {
		names.Model = "MODEL in --chooser KIND:MODEL"
	}
	if p.apiKeyEnv != "" {
		names.APIKey = "the variable that --api-key-env names"
	}
	return names
}

func (p *providerFlags) close() { p.pool.Close() }

// variableName shows name unless it looks like a key typed in its place.
func variableName(name string) string {
	if name != strings.ToUpper(name) {
		return "the variable that it names"
	}
	return name
}

// checkRange refuses a flag's value unless it is from 0 to most.
func checkRange(flag string, value, most float64) error {
	if value >= 0 && value <= most {
		return nil
	}
	return fmt.Errorf("--%s must be from 0 to %.0f, not %g", flag, most, value)
}
