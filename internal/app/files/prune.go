package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// The cap on all folders together.
const (
	maxBytes = 1 << 30
	maxAge   = 7 * 24 * time.Hour
	// inUse is how long after its last write a file of an open folder may still be needed.
	inUse = time.Hour
)

var (
	folderName = regexp.MustCompile(`^\d+-[0-9a-f]{8}$`)
	// disposable matches the names that we give, plans aside.
	disposable = regexp.MustCompile(`^(jev-[0-9a-f-]{36}\.jsonl|screenshots/\d{13}-[a-z0-9-]+\.png|frames/\d{13}-step\.jpg|videos/\d{13}-[a-z0-9-]+\.mp4|downloads/[^/]+)$`)
)

// usage is what the cap may remove from one folder.
type usage struct {
	dir    string
	files  []file
	bytes  int64
	newest time.Time
}

type file struct {
	path    string
	bytes   int64
	written time.Time
}

// prune clears the closed folders last written before cutoff, and then the oldest
// until the rest fit in limit. It goes on with the files of own, the caller's open
// folder. What it cannot remove is left for next time.
func prune(root, own string, limit int64, cutoff time.Time) {
	entries, _ := os.ReadDir(root)
	var folders []usage
	var ownFiles []file
	var total int64
	for _, e := range entries {
		if !e.IsDir() || !folderName.MatchString(e.Name()) {
			continue
		}
		u, ours := measure(filepath.Join(root, e.Name()))
		total += u.bytes
		if u.dir == own {
			ownFiles = u.files
		} else if ours {
			folders = append(folders, u)
		}
	}
	slices.SortFunc(folders, func(a, b usage) int { return a.newest.Compare(b.newest) })
	for _, u := range folders {
		if (u.newest.Before(cutoff) || total > limit && u.bytes > 0) && u.remove() {
			total -= u.bytes
		}
	}
	slices.SortFunc(ownFiles, func(a, b file) int { return a.written.Compare(b.written) })
	for _, f := range ownFiles {
		if (f.written.Before(cutoff) || total > limit && time.Since(f.written) > inUse) && os.Remove(f.path) == nil {
			total -= f.bytes
		}
	}
}

func measure(dir string) (u usage, ours bool) {
	mark, err := os.Stat(filepath.Join(dir, marker))
	if err != nil {
		return u, false
	}
	u = usage{dir: dir, newest: mark.ModTime()}
	// WalkDir follows no link, so nothing outside the folder is ever listed.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && disposable.MatchString(name) {
			if info, err := d.Info(); err == nil {
				u.files = append(u.files, file{filepath.Join(dir, name), info.Size(), info.ModTime()})
				u.bytes += info.Size()
				if info.ModTime().After(u.newest) {
					u.newest = info.ModTime()
				}
			}
		}
		return nil
	})
	return u, true
}

// remove reports false for a folder that is in use.
func (u usage) remove() bool {
	lock := flock.New(filepath.Join(u.dir, marker))
	if free, _ := lock.TryLock(); !free {
		return false
	}
	_ = lock.Close() // Windows cannot remove an open file
	for _, f := range u.files {
		_ = os.Remove(f.path)
	}
	// A folder that holds anything else refuses to go.
	for _, name := range []string{"screenshots", "frames", "videos", "downloads", marker, ""} {
		_ = os.Remove(filepath.Join(u.dir, name))
	}
	return true
}
