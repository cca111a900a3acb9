package match

import "github.com/jev-mcp/jev-mcp/pkg/observe"

// Hit is a control or passage that matches a query.
type Hit struct {
	ID     string `json:"id,omitempty"`
	Kind   string `json:"kind"` // "control" or "text"
	Text   string `json:"text"`
	InView bool   `json:"inView"`
}

// Find returns the best hits, redacted and cut to about 240 bytes each, and how many there are in all.
func Find(obs *observe.Observation, query string, limit int, redact func(string) string) (hits []Hit, total int) {
	return nil, 0
}
