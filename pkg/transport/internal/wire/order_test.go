package wire

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheNextLineWaitsOnlyForACallThatIsOnItsWay(t *testing.T) {
	const call = `{"id":7,"method":"tools/call"}`
	for name, tc := range map[string]struct {
		line, reply string
		placed      bool
		want        time.Duration
	}{
		"placed":             {line: call, placed: true},
		"refused":            {line: call, reply: `{"id":7,"error":{}}`},
		"another is refused": {line: call, reply: `{"id":6,"error":{}}`, want: placeLimit},
		"another's result":   {line: call, reply: `{"id":6,"result":{"error":""}}`, want: placeLimit},
		"no call":            {line: `{"id":7,"method":"ping"}`},
		"no id":              {line: `{"id":null,"method":"tools/call"}`},
		"not JSON":           {line: `{"id":7,"method":"tools/call"`},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, calls := withTurnstile(t.Context())
			Placed(ctx) // A late word, which must count for nothing.
			lines := bufio.NewReader(&lineReader{in: bufio.NewReader(strings.NewReader(tc.line + "\nnext")), calls: calls})
			first, _ := lines.ReadString('\n')
			calls.sent([]byte(tc.reply))
			if tc.placed {
				Placed(ctx)
			}
			began := time.Now()
			rest, _ := io.ReadAll(lines)
			if waited := time.Since(began); waited != tc.want || first+string(rest) != tc.line+"\nnext" {
				t.Errorf("%s: waited %v, want %v, and read %q then %q", name, waited, tc.want, first, rest)
			}
		})
	}
}
