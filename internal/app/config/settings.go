// Package config reads the settings: defaults, then one JSON file, then the
// environment. docs/settings.md is the reference.
package config

import (
	"errors"

	"github.com/jev-mcp/jev-mcp/internal/browserfind"
)

// ErrNoScripts refuses a script where the settings have turned them off.
var ErrNoScripts = errors.New("script: is turned off by the setting scripts; use a plan")

// The policies: who answers a run's questions on the server.
const (
	PolicyHost     = "pi"
	PolicyTypeSafe = "typesafe"
	PolicyOpenAI   = "openai"
	PolicyKeyword  = "keyword"
)

// The forms of a tool's result.
const (
	ResultsBoth = "both"
	ResultsText = "text"
)

// Settings are valid and complete as Load returns them: defaults are filled
// in, numbers are in range, and "~" is expanded.
type Settings struct {
	// Path is the file that was read, if any.
	Path string `json:"-"`
	// Token is the bearer token of the HTTP transports.
	Token string `json:"-"`

	Policy    string   `json:"policy" validate:"omitempty,policy"`
	TypeSafe  TypeSafe `json:"typesafe"`
	OpenAI    OpenAI   `json:"openai"`
	TextModel string   `json:"textModel" validate:"omitempty,oneofci=pi openai"`
	// SamplingMaxTokens caps a reply of the host's model. Zero lets the cap rise as needed.
	SamplingMaxTokens int `json:"samplingMaxTokens"`

	Browser             Browser  `json:"browser"`
	Headless            bool     `json:"headless"`
	RecordVideo         bool     `json:"recordVideo"`
	StepPictures        bool     `json:"stepPictures"`
	ShowCursor          bool     `json:"showCursor"`
	ShowClickIndicators bool     `json:"showClickIndicators"`
	Viewport            Viewport `json:"viewport"`
	Stream              Stream   `json:"stream"`

	// AllowedOrigins and ResourceOrigins are nil for anywhere, and empty for
	// nowhere.
	AllowedOrigins  []string `json:"allowedOrigins"`
	ResourceOrigins []string `json:"resourceOrigins"`
	// DevOrigins is nil for the default, which OwnOrigins gives.
	DevOrigins []string          `json:"devOrigins"`
	Secrets    map[string]Secret `json:"secrets" validate:"dive"`
	Review     bool              `json:"review"`
	Scripts    bool              `json:"scripts"`

	Results      string `json:"results" validate:"omitempty,oneofci=both text"`
	ImageInput   bool   `json:"imageInput"`
	CallBudgetMS int    `json:"callBudgetMs"`
	OutputDir    string `json:"outputDir"`
}

// TypeSafe names a System One server. Zero fields mean the chooser's own defaults.
type TypeSafe struct {
	APIKey     string `json:"apiKey"`
	Model      string `json:"model"`
	BaseURL    string `json:"baseUrl" validate:"omitempty,http_url"`
	MaxOptions int    `json:"maxOptions"`
	TimeoutMS  int    `json:"timeoutMs"`
	// Price is in US dollars per million input tokens.
	Price *float64 `json:"price"`
}

// OpenAI names a chat-completions server. Zero fields mean the chooser's own defaults.
type OpenAI struct {
	APIKey    string `json:"apiKey"`
	Model     string `json:"model"`
	BaseURL   string `json:"baseUrl" validate:"omitempty,http_url"`
	MaxTokens int    `json:"maxTokens"`
	TimeoutMS int    `json:"timeoutMs"`
}

// Browser says which browser to use, and how.
type Browser struct {
	Path            string               `json:"path"`
	Args            []string             `json:"args"`
	CDPURL          string               `json:"cdpUrl" validate:"omitempty,url"`
	Proxy           string               `json:"proxy"`
	StorageState    string               `json:"storageState"`
	InsecureOrigins []string             `json:"insecureOrigins"`
	HTTPCredentials []HTTPCredentials    `json:"httpCredentials" validate:"dive"`
	Headers         []Header             `json:"headers" validate:"dive"`
	Download        browserfind.Download `json:"download"`
}

// Viewport is the page's size in CSS pixels.
type Viewport struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Stream governs the live viewer.
type Stream struct {
	Enabled    bool `json:"enabled"`
	IntervalMS int  `json:"intervalMs"`
}

// Secret is a value that code types by name, on its origins only.
type Secret struct {
	// Env is the environment variable that holds the value.
	Env     string   `json:"env" validate:"notblank"`
	Origins []string `json:"origins" validate:"required,min=1"`
	// Value is what that variable held. It is empty if it was not set.
	Value string `json:"-"`
}

// Defaults returns the settings of a user who has set nothing.
func Defaults() Settings {
	return Settings{
		Policy:   PolicyHost,
		TypeSafe: TypeSafe{Model: "jev-latest"},
		Browser:  Browser{Download: browserfind.Download{Enabled: true}},
		Headless: true, RecordVideo: true, StepPictures: true, ShowCursor: true, ShowClickIndicators: true,
		Viewport:     Viewport{Width: 1280, Height: 720},
		Stream:       Stream{IntervalMS: 1000},
		Review:       true,
		Scripts:      true,
		Results:      ResultsBoth,
		CallBudgetMS: 50_000,
		OutputDir:    defaultOutputDir(),
	}
}
