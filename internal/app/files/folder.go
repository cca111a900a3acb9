// Package files reads and writes task files, of which a saved plan is one, and
// owns the output folder: where one session's traces,
// screenshots, videos, downloads and plans go, and the cap on all of them.
//
//	<outputDir>/<epoch ms>-<8 hex>/
//		jev-<uuid>.jsonl
//		plan-<id>.json
//		screenshots/<epoch ms>-<label>.png
//		frames/<epoch ms>-step.jpg
//		videos/<epoch ms>-<label>.mp4
//		downloads/<name>
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
)

// marker is a file that says a folder is ours. It is locked while the folder
// is in use, and the system unlocks it however the process ends.
const marker = ".jev-mcp"

// Folder is one browser's folder. Nothing is created until a method needs it.
// It is safe for concurrent use.
type Folder struct {
	root, dir string

	mu       sync.Mutex
	lock     *flock.Flock
	lastShot int64
	pruning  sync.WaitGroup
	// pruneAt is when the cap is next applied, in Unix nanoseconds.
	pruneAt atomic.Int64
}

// NewFolder names a new folder under outputDir.
func NewFolder(outputDir string) *Folder {
	name := fmt.Sprintf("%d-%s", time.Now().UnixMilli(), uuid.NewString()[:8])
	return &Folder{root: outputDir, dir: filepath.Join(outputDir, name)}
}

// Dir returns the folder's path, whether or not it exists yet.
func (f *Folder) Dir() string { return f.dir }

// TracePath returns a new path for a trace. Create the file with mode 0600.
func (f *Folder) TracePath() (string, error) {
	return f.path("", "jev-"+uuid.NewString()+".jsonl")
}

// PlanPath returns a new path for a saved plan, which the cap never removes.
func (f *Folder) PlanPath() (string, error) {
	return f.path("", "plan-"+uuid.NewString()[:8]+".json")
}

// VideoDir returns the folder for recordings.
func (f *Folder) VideoDir() (string, error) { return f.path("videos", "") }

// DownloadDir returns the folder for downloads.
func (f *Folder) DownloadDir() (string, error) { return f.path("downloads", "") }

// SaveScreenshot writes a picture and returns its path. The label is lower-case
// letters, digits and hyphens, such as "jev-final".
func (f *Folder) SaveScreenshot(label string, png []byte) (string, error) {
	return f.savePicture("screenshots", label+".png", png)
}

// SaveFrame writes the picture of a step and returns its path.
func (f *Folder) SaveFrame(jpeg []byte) (string, error) {
	return f.savePicture("frames", "step.jpg", jpeg)
}

func (f *Folder) savePicture(sub, ending string, data []byte) (string, error) {
	f.mu.Lock()
	f.lastShot = max(f.lastShot+1, time.Now().UnixMilli())
	name := fmt.Sprintf("%d-%s", f.lastShot, ending)
	f.mu.Unlock()
	path, err := f.path(sub, name)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		_ = os.Remove(path) // half a picture, on a full disk
		return "", f.unwritable(err)
	}
	return path, nil
}

// path makes the folder on every call, as a user may clear it at any time.
func (f *Folder) path(sub, name string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := os.MkdirAll(filepath.Join(f.dir, sub), 0o700); err != nil {
		return "", f.unwritable(err)
	}
	if f.lock == nil {
		lock := flock.New(filepath.Join(f.dir, marker))
		if err := lock.Lock(); err != nil {
			return "", f.unwritable(err)
		}
		f.lock = lock
	}
	if time.Now().UnixNano() >= f.pruneAt.Load() {
		f.pruneAt.Store(math.MaxInt64)
		f.pruning.Go(f.applyCap)
	}
	return filepath.Join(f.dir, sub, name), nil
}

// applyCap prunes, and then rests for so long that a large output folder costs a
// fiftieth of the time at most.
func (f *Folder) applyCap() {
	began := time.Now()
	prune(f.root, f.dir, maxBytes, began.Add(-maxAge))
	f.pruneAt.Store(began.Add(50 * time.Since(began)).UnixNano())
}

func (f *Folder) unwritable(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write to the output folder %s: %w; set outputDir to a writable folder with free space", f.root, err)
}

// Close hands the folder over to the cap. It is safe to call twice.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pruning.Wait()
	if f.lock == nil {
		return nil
	}
	lock := f.lock
	f.lock = nil
	return lock.Close()
}
