package proctree_test

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/jev-mcp/jev-mcp/internal/proctree"
)

// generations are the parts that this binary plays. Each starts the next at once, and
// holds a lock for as long as it lives. The owner starts its child as a tree.
var generations = []string{"owner", "leader", "child", "grandchild"}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && slices.Contains(generations, os.Args[1]) {
		log.Fatal(play(os.Args[1], os.Args[2]))
	}
	m.Run()
}

func play(part, dir string) error {
	lock := flock.New(filepath.Join(dir, part))
	err := lock.Lock()
	if err != nil {
		return err
	}
	if part == "grandchild" {
		fmt.Println("ready")
	} else {
		next := exec.Command(os.Args[0], generations[slices.Index(generations, part)+1], dir)
		next.Stdout = os.Stdout
		if part == "owner" {
			_, err = proctree.Start(next)
		} else {
			err = next.Start()
		}
	}
	if err != nil {
		return err
	}
	time.Sleep(2 * time.Minute) // A failed test leaves nothing for good.
	return lock.Unlock()
}

// family is a command that starts three or four generations.
type family struct {
	*exec.Cmd
	t   *testing.T
	dir string
	out *bufio.Reader
}

func newFamily(ctx context.Context, t *testing.T, first string) *family {
	t.Helper()
	self, err := os.Executable()
	noError(t, err)
	f := &family{t: t, dir: t.TempDir()}
	f.Cmd = exec.CommandContext(ctx, self, first, f.dir)
	out, err := f.StdoutPipe()
	noError(t, err)
	f.out = bufio.NewReader(out)
	return f
}

func startFamily(ctx context.Context, t *testing.T) (*family, *proctree.Tree) {
	t.Helper()
	f := newFamily(ctx, t, "leader")
	tree, err := proctree.Start(f.Cmd)
	noError(t, err)
	f.awaitReady()
	return f, tree
}

func (f *family) awaitReady() {
	f.t.Helper()
	_, err := f.out.ReadString('\n')
	noError(f.t, err)
}

func (f *family) living() (parts []string) {
	f.t.Helper()
	for _, part := range generations {
		lock := flock.New(filepath.Join(f.dir, part))
		free, err := lock.TryLock()
		noError(f.t, err)
		noError(f.t, lock.Unlock())
		if !free {
			parts = append(parts, part)
		}
	}
	return parts
}

func (f *family) wantLiving(want ...string) {
	f.t.Helper()
	got := f.living()
	if !slices.Equal(got, want) {
		f.t.Errorf("%v are alive, want %v", got, want)
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEndWaitsForTheWholeTreeAndSparesOthers(t *testing.T) {
	t.Parallel()
	f := newFamily(t.Context(), t, "leader")
	tree := proctree.Prepare(f.Cmd)
	noError(t, f.Start())
	// The first has all the time that the second needs to start its children.
	other, otherTree := startFamily(t.Context(), t)
	noError(t, tree.Adopt())
	f.awaitReady()

	noError(t, tree.End())
	f.wantLiving()
	other.wantLiving("leader", "child", "grandchild")
	noError(t, tree.End())
	noError(t, otherTree.End())
	_, _ = f.Wait(), other.Wait()
}

func TestEndFindsOrphans(t *testing.T) {
	t.Parallel()
	f, tree := startFamily(t.Context(), t)
	noError(t, f.Process.Kill())
	_ = f.Wait()
	f.wantLiving("child", "grandchild")
	noError(t, tree.End())
	f.wantLiving()
}

func TestTheContextEndsTheTree(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	f, _ := startFamily(ctx, t)
	cancel()
	_ = f.Wait()
	f.wantLiving()
}

func TestEndBeforeAdopt(t *testing.T) {
	t.Parallel()
	f := newFamily(t.Context(), t, "leader")
	tree := proctree.Prepare(f.Cmd)
	noError(t, f.Start())
	noError(t, tree.End())
	noError(t, tree.Adopt())
	_ = f.Wait()
	f.wantLiving()
}
