package cli

import (
	"os"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

func init() { scriptCommands["fakemodel"] = scriptFakeModel }

// scriptFakeModel is "fakemodel jev|openai PICK...": it starts that provider's
// server and points its variables there. Picks are as for testkit.ModelScript, and
// one from 400 up is an HTTP status, and HANG never answers. The value picked is
// the first. Request bodies go to jev.log or openai.log.
func scriptFakeModel(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: fakemodel jev|openai PICK...")
	}
	log, err := os.Create(ts.MkAbs(args[0] + ".log"))
	ts.Check(err)
	var mu sync.Mutex
	answer := func(r testkit.ModelRequest) testkit.ModelReply {
		mu.Lock()
		defer mu.Unlock()
		_, _ = log.WriteString(string(r.Body) + "\n")
		reply := testkit.ModelScript(args[1:]...)(r)
		if status, _ := strconv.Atoi(reply.Choice); status >= 400 {
			reply.Status = status
		}
		reply.Hang = reply.Choice == "HANG"
		reply.Value = r.FindValue(`"`)
		return reply
	}
	var srv *testkit.ModelServer
	prefix := "TYPESAFE"
	if args[0] == "openai" {
		srv, prefix = testkit.ChatServer(answer), "OPENAI"
	} else {
		srv = testkit.SystemOneServer(answer)
	}
	ts.Defer(func() {
		srv.Close()
		_ = log.Close()
	})
	ts.Setenv(prefix+"_BASE_URL", srv.URL)
	ts.Setenv(prefix+"_API_KEY", testkit.ModelKey)
}
