package transport

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/jev-mcp/jev-mcp/internal/app/config"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func TestIdleBrowserClosesAndVoidsTheToken(t *testing.T) {
	settings := config.Defaults()
	settings.OutputDir, settings.RecordVideo = t.TempDir(), false
	settings.Browser.Path, settings.Browser.Args, settings.Browser.Download.Enabled = testkit.BrowserPath(), testkit.BrowserArgs, false
	s := newServer(func() (config.Settings, []string, error) { return settings, nil, nil }, slog.New(slog.DiscardHandler))
	s.sessions.IdleLimit = time.Millisecond
	defer s.Close()
	jevRun := func(args map[string]any) *mcp.CallToolResult {
		result, _ := s.catalog()[0].Handler(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "jev_run", Arguments: args}})
		return result
	}

	var data struct{ Resume string }
	encoded, _ := json.Marshal(jevRun(map[string]any{"goal": "Wait"}).StructuredContent)
	_ = json.Unmarshal(encoded, &data)
	if data.Resume == "" {
		t.Fatalf("want a stopped run, got %+v", data)
	}
	for deadline := time.Now().Add(time.Minute); s.sessions.Open() != nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the browser is still open")
		}
	}
	if got := jevRun(map[string]any{"resume": data.Resume}); !got.IsError || !strings.Contains(mcp.GetTextFromContent(got.Content[0]), "idle minutes") {
		t.Errorf("resume = %+v, want an error that names the idle time", got)
	}
}
