package session_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// These tests also run where there is no Chromium, as under Wine, and need a helper process
// that is harder to be rid of than Chromium's. So this binary stands in for both.
const (
	asBrowser = "--stand-in-browser"
	asHelper  = "--stand-in-helper"
)

func init() {
	switch {
	case slices.Contains(os.Args, asBrowser):
		log.Fatal(playBrowser())
	case slices.Contains(os.Args, asHelper):
		log.Fatal(playHelper())
	}
}

func flagValue(name string) string {
	at := slices.IndexFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, name+"=") })
	if at < 0 {
		return ""
	}
	return os.Args[at][len(name)+1:]
}

// playBrowser starts a helper at once, and then agrees to every command.
func playBrowser() error {
	helper := exec.Command(os.Args[0], asHelper, "--user-data-dir="+flagValue("--user-data-dir"), "--alive="+flagValue("--alive"))
	ready, err := helper.StdoutPipe()
	if err != nil {
		return err
	}
	in, out := uintptr(3), uintptr(4)
	_, _ = fmt.Sscanf(flagValue("--remote-debugging-io-pipes"), "%d,%d", &in, &out) // Only Windows has the flag.
	keepFromChildren(in, out)
	err = helper.Start()
	if err != nil {
		return err
	}
	_, err = ready.Read(make([]byte, 1))
	if err != nil || slices.Contains(os.Args, "--fail") {
		return fmt.Errorf("giving up: %w", err)
	}
	commands, replies := bufio.NewReader(os.NewFile(in, "in")), os.NewFile(out, "out")
	for {
		message, err := commands.ReadBytes(0)
		if err != nil {
			return err
		}
		var command struct {
			ID     int
			Method string
		}
		err = json.Unmarshal(message[:len(message)-1], &command)
		if err != nil || command.Method == "Browser.close" {
			return err
		}
		fmt.Fprintf(replies, `{"id":%d,"result":{}}`+"\x00", command.ID)
	}
}

// playHelper holds a lock for as long as it lives, and a file of the profile, to which it keeps writing.
func playHelper() error {
	alive := flock.New(flagValue("--alive"))
	err := alive.Lock()
	if err != nil {
		return err
	}
	cache := filepath.Join(flagValue("--user-data-dir"), "Cache")
	held, err := os.Create(cache + ".index")
	if err != nil {
		return err
	}
	fmt.Println()
	for range 60_000 {
		_ = os.MkdirAll(cache, 0o700)
		time.Sleep(time.Millisecond)
	}
	_ = held.Close()
	return alive.Unlock()
}

// standIn returns how to launch the stand-in, and a function that tells whether its helper lives.
func standIn(t *testing.T, args ...string) (session.BrowserOptions, func() bool) {
	t.Helper()
	self, err := os.Executable()
	noError(t, err)
	alive := flock.New(filepath.Join(t.TempDir(), "alive"))
	return session.BrowserOptions{Path: self, Args: append(args, asBrowser, "--alive="+alive.Path())}, func() bool {
		_, err := os.Stat(alive.Path())
		noError(t, err)
		free, err := alive.TryLock()
		noError(t, err)
		noError(t, alive.Unlock())
		return !free
	}
}

// temporaryFolder makes the folder in which profiles go, and returns a function that lists files by a pattern.
func temporaryFolder(t *testing.T) func(pattern string) []string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	return func(pattern string) []string {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		noError(t, err)
		return paths
	}
}

func TestCleanUpEndsHelpersAndThenRemovesTheProfile(t *testing.T) {
	temporary := temporaryFolder(t)
	for name, kept := range map[string]string{"a killed browser": "", "one that leaves by itself": t.TempDir()} {
		opts, helperLives := standIn(t)
		opts.ProfileDir = kept
		b, err := session.Launch(t.Context(), opts)
		noError(t, err)
		same(t, name+" has a helper", helperLives(), true)
		noError(t, b.Close())
		same(t, "the helper outlives "+name, helperLives(), false)
		same(t, "left by "+name, temporary("*"), nil)
	}
}

func TestCleanUpAfterAFailedStart(t *testing.T) {
	temporary := temporaryFolder(t)
	opts, helperLives := standIn(t, "--fail")
	_, err := session.Launch(t.Context(), opts)
	has(t, err, "exited at once", "giving up")
	same(t, "the helper lives", helperLives(), false)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = session.Launch(ctx, opts)
	has(t, err, "canceled")
	same(t, "left behind", temporary("*"), nil)
}

func TestCleanUpThatFailsIsFinishedByALaterStart(t *testing.T) {
	temporary := temporaryFolder(t)
	launch := func() *session.Browser {
		opts, _ := standIn(t)
		b, err := session.Launch(t.Context(), opts)
		noError(t, err)
		return b
	}
	first := launch()
	stuck := filepath.Join(temporary("*")[0], "Network", "Cookies")
	noError(t, os.Mkdir(filepath.Dir(stuck), 0o700))
	noError(t, os.WriteFile(stuck, nil, 0o600))
	letGo := pin(t, stuck)

	has(t, first.Close(), "Cookies")
	same(t, "what could be removed", temporary("*/Cache*"), nil)
	noError(t, launch().Close()) // Its sweep fails in the same way.
	same(t, "what could not", temporary("*/*/*"), []string{stuck})

	letGo()
	last := launch()
	same(t, "profiles after the sweep", len(temporary("*")), 1)

	// This time all goes but the folder itself.
	letGo = pin(t, temporary("*")[0])
	has(t, last.Close(), "removing the browser's profile")
	letGo()
	noError(t, launch().Close())
	same(t, "left behind", temporary("*"), nil)
}
