package files

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, size int, age time.Duration) string {
	t.Helper()
	when := time.Now().Add(-age)
	for _, err := range []error{os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, make([]byte, size), 0o600), os.Chtimes(path, when, when)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return path
}

// used returns an open folder with a 100-byte trace, screenshot and video.
func used(t *testing.T, root string, age time.Duration) (*Folder, []string) {
	t.Helper()
	f := NewFolder(root)
	t.Cleanup(func() { _ = f.Close() })
	files := []string{must(f.TracePath()), must(f.SaveScreenshot("step-1", nil)), filepath.Join(must(f.VideoDir()), "1700000000000-tab-1.mp4")}
	f.pruning.Wait()
	for _, path := range files {
		write(t, path, 100, age)
	}
	when := time.Now().Add(-age)
	if err := os.Chtimes(filepath.Join(f.Dir(), marker), when, when); err != nil {
		t.Fatal(err)
	}
	return f, files
}

func exist(t *testing.T, want bool, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if _, err := os.Lstat(path); (err == nil) != want {
			t.Errorf("%s exists: %v, want %v", path, !want, want)
		}
	}
}

func TestLayoutIsLazyAndPrivate(t *testing.T) {
	root := filepath.Join(t.TempDir(), "out")
	f := NewFolder(root)
	defer f.Close()
	exist(t, false, root)

	first, second := must(f.SaveScreenshot("jev-final", []byte("a"))), must(f.SaveScreenshot("jev-final", []byte("b")))
	if !regexp.MustCompile(`/out/\d{13}-[0-9a-f]{8}/screenshots/\d{13}-jev-final\.png$`).MatchString(filepath.ToSlash(first)) || first == second {
		t.Errorf("got %s and %s", first, second)
	}
	for _, path := range []string{root, f.Dir(), filepath.Dir(first), first} {
		if mode := must(os.Stat(path)).Mode().Perm(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestUnwritableFolderIsNamedAndTriedAgain(t *testing.T) {
	blocker := write(t, filepath.Join(t.TempDir(), "file"), 1, 0)
	f := NewFolder(filepath.Join(blocker, "out"))
	defer f.Close()
	if _, err := f.TracePath(); err == nil || !strings.Contains(err.Error(), "outputDir") || !strings.Contains(err.Error(), blocker) {
		t.Fatalf("got %v", err)
	}
	if err := os.Remove(blocker); err != nil {
		t.Fatal(err)
	}
	exist(t, true, must(f.SaveScreenshot("jev-final", nil)))
}

func TestAgeCapRemovesOnlyOurOwn(t *testing.T) {
	const old = 2 * maxAge
	root := t.TempDir()
	_, live := used(t, root, old)
	recent, fresh := used(t, root, time.Hour)
	bare, _ := used(t, root, old)
	mixed, ours := used(t, root, old)
	kept := []string{
		write(t, must(mixed.PlanPath()), 1, old),
		write(t, filepath.Join(mixed.Dir(), "notes.txt"), 1, old),
		write(t, filepath.Join(mixed.Dir(), "screenshots", "mine.png"), 1, old),
		write(t, filepath.Join(mixed.Dir(), "videos", "holiday.mp4"), 1, old),
		// Another program's folder, with the same layout.
		write(t, filepath.Join(root, "1700000000000-0123abcd", "screenshots", "1700000000000-jev-final.png"), 1, old),
	}
	for _, f := range []*Folder{recent, bare, mixed} {
		_ = f.Close()
	}

	used(t, root, 0)
	exist(t, false, append(ours, bare.Dir())...)
	exist(t, true, append(append(live, fresh...), kept...)...)
}

func TestSizeCapRemovesOldestFirst(t *testing.T) {
	root := t.TempDir()
	_, live := used(t, root, 4*time.Hour)
	var files [][]string
	for _, age := range []time.Duration{time.Hour, 3 * time.Hour, 2 * time.Hour} {
		f, paths := used(t, root, age)
		_ = f.Close()
		files = append(files, paths)
	}
	prune(root, "", 600, time.Time{})
	exist(t, true, append(live, files[0]...)...)
	exist(t, false, append(files[1], files[2]...)...)
}

func TestSizeCapReachesTheOpenFolderLastAndSparesWhatIsInUse(t *testing.T) {
	root := t.TempDir()
	closed, others := used(t, root, time.Minute)
	_ = closed.Close()
	own, files := used(t, root, 0)
	write(t, files[0], 100, 3*inUse)
	write(t, files[1], 100, 2*inUse)
	prune(root, own.Dir(), 200, time.Time{})
	exist(t, false, append(others, files[0])...)
	exist(t, true, files[1:]...)
	prune(root, own.Dir(), 0, time.Time{})
	exist(t, false, files[1])
	exist(t, true, files[2])
}
