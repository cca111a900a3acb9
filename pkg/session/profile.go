package session

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
)

const (
	profilePrefix = "jev-mcp-profile-"
	lockName      = "jev-mcp.lock"
	socketName    = "SingletonSocket"
	// holderName holds the process id of the lock's holder. It is written once
	// the lock is held, so a profile that has it and is unlocked was abandoned.
	holderName = "jev-mcp.pid"
)

// profile is a browser's folder, locked for as long as we live or use it.
type profile struct {
	dir       string
	temporary bool
	lock      *flock.Flock
}

// openProfile takes the named folder or, with no name, makes one under root.
func openProfile(named, root string) (*profile, error) {
	p := &profile{temporary: named == ""}
	var err error
	if p.temporary {
		sweepProfiles(root)
		if err = os.MkdirAll(root, 0o700); err == nil {
			p.dir, err = os.MkdirTemp(root, profilePrefix)
		}
	} else if p.dir, err = filepath.Abs(named); err == nil {
		err = os.MkdirAll(p.dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("making the browser's profile folder: %w", err)
	}
	p.lock = flock.New(filepath.Join(p.dir, lockName))
	held, err := p.lock.TryLock()
	if err == nil && !held {
		holder, _ := os.ReadFile(filepath.Join(p.dir, holderName))
		return nil, fmt.Errorf("the profile %s is in use by process %.12s; stop that one, or use another profile folder", p.dir, holder)
	}
	if err == nil {
		err = p.mark()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("locking the browser's profile: %w", err), p.release())
	}
	return p, nil
}

func (p *profile) mark() error {
	return os.WriteFile(filepath.Join(p.dir, holderName), []byte(strconv.Itoa(os.Getpid())), 0o600)
}

// release gives the folder up, and deletes a temporary one. The browser must have ended.
func (p *profile) release() error {
	// Chrome keeps a socket in a folder of its own, which it leaves if it is killed.
	if socket, _ := os.Readlink(filepath.Join(p.dir, socketName)); p.temporary && filepath.Base(socket) == socketName {
		for _, name := range []string{socketName, "SingletonCookie", ""} {
			_ = os.Remove(filepath.Join(filepath.Dir(socket), name))
		}
	}
	if !p.temporary {
		return p.lock.Unlock()
	}
	err := p.remove()
	if err != nil {
		return fmt.Errorf("removing the browser's profile, which the next start tries again: %w", err)
	}
	return nil
}

// remove unlocks the folder and deletes it. The holder's file goes last, so that
// whatever stays, even if we are killed midway, is still known for abandoned.
func (p *profile) remove() error {
	entries, err := os.ReadDir(p.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return p.lock.Unlock()
	}
	for _, entry := range entries {
		if entry.Name() != holderName && entry.Name() != lockName {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(p.dir, entry.Name())))
		}
	}
	// Windows does not delete a file that is open, as the lock is.
	err = cmp.Or(err, p.lock.Unlock())
	if err != nil {
		return err
	}
	err = os.RemoveAll(p.dir)
	if err != nil {
		return errors.Join(err, p.mark())
	}
	return nil
}

// sweepProfiles removes the temporary profiles of servers that were killed.
func sweepProfiles(root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if ours, _ := filepath.Match(profilePrefix+"[0-9]*", entry.Name()); !ours || !entry.IsDir() {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, holderName)); err != nil {
			continue
		}
		stale := profile{dir: dir, temporary: true, lock: flock.New(filepath.Join(dir, lockName))}
		if held, _ := stale.lock.TryLock(); held {
			_ = stale.release() // What is left is swept next time.
		}
	}
}
