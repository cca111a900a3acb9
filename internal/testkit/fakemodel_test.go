package testkit_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// Other tests prove that a request is sound by its being answered, so the fake
// must really refuse.
func TestSystemOneRefusesWhatTheServiceDoes(t *testing.T) {
	srv := testkit.SystemOneServer(testkit.ModelScript("0"))
	defer srv.Close()
	body := func(options int, fields string) string {
		criteria := make([]string, options)
		for i := range criteria {
			criteria[i] = fmt.Sprintf(`"%d": null`, i)
		}
		return `{"model": "m", "questions": {"q": {"type": "choice", "criteria": {` + strings.Join(criteria, ",") + `}}}, ` + fields + `}`
	}
	for name, c := range map[string]struct {
		key, body string
		want      int
	}{
		"sound":           {testkit.ModelKey, body(255, `"state": ""`), 200},
		"no key":          {"", body(2, `"state": ""`), 403},
		"wrong key":       {"wrong", body(2, `"state": ""`), 401},
		"unknown field":   {testkit.ModelKey, body(2, `"state": "", "goal": ""`), 400},
		"no options":      {testkit.ModelKey, body(0, `"state": ""`), 400},
		"too many":        {testkit.ModelKey, body(256, `"state": ""`), 422},
		"null state":      {testkit.ModelKey, body(2, `"state": null`), 422},
		"too many tokens": {testkit.ModelKey, body(2, `"state": "`+strings.Repeat("x", 60_000)+`"`), 400},
	} {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, srv.URL+"/v1/systemone", strings.NewReader(c.body))
		req.Header.Set("Content-Type", "application/json")
		if c.key != "" {
			req.Header.Set("Authorization", "Bearer "+c.key)
		}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		_ = resp.Body.Close()
		if resp.StatusCode != c.want {
			t.Errorf("%s: status %d, want %d", name, resp.StatusCode, c.want)
		}
	}
	if n := len(srv.Requests()); n != 1 {
		t.Errorf("%d requests were recorded as sound, want 1", n)
	}
}
