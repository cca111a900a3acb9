package devtools

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/jev-mcp/jev-mcp/internal/proctree"
)

// exitGrace is how long a browser may take to leave once it is asked to.
const exitGrace = 3 * time.Second

// Command says how to launch a browser. Env is all of its environment.
type Command struct {
	Path, Profile string
	Args, Env     []string
}

// owner is chromedp's hold on a browser's process.
type owner struct {
	chromedp.Allocator
	kill func()
}

// awaitExit waits for the browser to end, and kills it once grace has passed.
func (o *owner) awaitExit(grace time.Duration) {
	timer := time.AfterFunc(grace, o.kill)
	defer timer.Stop()
	o.Wait()
	o.kill()
}

// Launch has chromedp start and own a browser. ctx bounds only the start.
//
// chromedp gives no access to its pipe, and the other way in is a debugging port,
// through which any local program could pass the guards. So the browser gets our
// pipe in place of chromedp's, whose greeting we pass on. The browser exits when
// that pipe closes, so it cannot outlive us however we end.
//
// chromedp knows only the first process. The whole tree has ended once Close returns.
func Launch(ctx context.Context, command Command, onEvent func(*cdproto.Message)) (*Conn, error) {
	childIn, ourOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ourIn, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, childIn.Close(), ourOut.Close())
	}
	letGo := func() { _ = errors.Join(childIn.Close(), childOut.Close()) } // They may be closed already.
	defer letGo()
	c := serve(chromedp.NewPipeConn(ourIn, ourOut), onEvent)

	life, end := context.WithCancelCause(context.Background())
	kill := func() { end(nil) }
	var tree *proctree.Tree
	started := sync.OnceFunc(func() {
		letGo()
		err := tree.Adopt()
		if err != nil {
			end(err)
		}
	})
	allocator, _ := chromedp.NewExecAllocator(life,
		chromedp.ExecPath(command.Path), chromedp.UserDataDir(command.Profile), chromedp.NoInheritEnv, chromedp.Env(command.Env...),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
			// The last argument would open a tab that belongs to no session.
			cmd.Args = append(cmd.Args[:len(cmd.Args)-1], command.Args...)
			tree = proctree.Prepare(cmd)
			asked, answered, err := swapPipes(cmd, childIn, childOut)
			if err != nil {
				cmd.Err = err
				return
			}
			c.workers.Go(func() { c.relay(life, chromedp.NewPipeConn(asked, answered), started) })
		}))
	owned, _ := chromedp.NewContext(allocator) // Both contexts end with life.
	c.owner = &owner{chromedp.FromContext(owned).Allocator, kill}
	stop := context.AfterFunc(ctx, kill)
	_, err = c.owner.Allocate(owned)
	if tree != nil {
		c.workers.Go(func() {
			c.owner.Wait()
			<-c.done
			_ = tree.End() // Nothing more can be done about a process that outlives its killing.
		})
	}
	switch {
	case !stop():
		err = context.Cause(ctx)
	case life.Err() != nil:
		err = context.Cause(life)
	}
	if err != nil {
		c.Close(false)
		return nil, err
	}
	return c, nil
}

// relay passes chromedp's commands on to the browser, until either hangs up.
// chromedp sends the first once the process has started.
func (c *Conn) relay(ctx context.Context, front chromedp.Transport, started func()) {
	defer func() { _ = front.Close() }()
	for {
		var msg cdproto.Message
		if front.Read(ctx, &msg) != nil {
			return
		}
		started()
		result, err := Call(ctx, c.Root(), cdp.Command[cdp.Empty, Raw]{Method: string(msg.Method)}, cdp.Empty{})
		if err != nil || front.Write(ctx, &cdproto.Message{ID: msg.ID, Result: result}) != nil {
			return
		}
	}
}
