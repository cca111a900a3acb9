package choosers

import (
	"cmp"

	"github.com/jev-mcp/jev-mcp/pkg/policy"
)

// What the settings call each chooser's fields, for advice. They hold on the command line too.
var (
	typeSafeSettings = policy.Names{
		BaseURL:    "TYPESAFE_BASE_URL or typesafe.baseUrl",
		APIKey:     "TYPESAFE_API_KEY or typesafe.apiKey",
		Model:      "TYPESAFE_MODEL or typesafe.model",
		Timeout:    "typesafe.timeoutMs",
		MaxOptions: "typesafe.maxOptions",
	}
	openAISettings = policy.Names{
		BaseURL:   "OPENAI_BASE_URL or openai.baseUrl",
		APIKey:    "OPENAI_API_KEY or openai.apiKey",
		Model:     "OPENAI_MODEL or openai.model",
		Timeout:   "openai.timeoutMs",
		MaxTokens: "openai.maxTokens",
	}
)

func (f Flags) typeSafeNames() policy.Names {
	names := typeSafeSettings
	names.Model = cmp.Or(f.Names.Model, names.Model)
	names.Timeout = cmp.Or(f.Names.Timeout, names.Timeout)
	return names
}

func (f Flags) openAINames() policy.Names {
	return policy.Names{
		BaseURL:   cmp.Or(f.Names.BaseURL, openAISettings.BaseURL),
		APIKey:    cmp.Or(f.Names.APIKey, openAISettings.APIKey),
		Model:     cmp.Or(f.Names.Model, openAISettings.Model),
		Timeout:   cmp.Or(f.Names.Timeout, openAISettings.Timeout),
		MaxTokens: cmp.Or(f.Names.MaxTokens, openAISettings.MaxTokens),
	}
}
