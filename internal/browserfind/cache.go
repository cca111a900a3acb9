package browserfind

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/jev-mcp/jev-mcp/internal/input"
)

// Version is the pinned build: the one that puppeteer-core 26.3.0 names.
const Version = "160.0.8195.19"

// sumFile records, beside the unpacked shell, the checksum of its archive.
const sumFile = "archive.sha256"

// platform is the publisher's name for this system, or "" if it has no build.
var platform = map[string]string{
	"linux/amd64": "linux64", "linux/arm64": "linux-arm64",
	"darwin/amd64": "mac-x64", "darwin/arm64": "mac-arm64",
	"windows/amd64": "win64", "windows/arm64": "win64", // emulated by Windows 11
}[runtime.GOOS+"/"+runtime.GOARCH]

var folder = "chrome-headless-shell-" + platform

// DownloadDir returns the folder that holds downloaded browsers. It is apart from the
// output folder, whose size is capped.
func DownloadDir() string { return filepath.Join(input.CacheDir(), "jev-mcp-browser") }

func buildDir() string { return filepath.Join(DownloadDir(), Version+"-"+platform) }

func executable(build string) string {
	name := "chrome-headless-shell"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(build, folder, name)
}

// downloaded returns the shell that was downloaded earlier, provided that its
// archive had the checksum sha256, or sha256 is "".
func downloaded(sha256 string) (string, bool) {
	build := buildDir()
	sum, err := os.ReadFile(filepath.Join(build, sumFile))
	if err != nil || !sumMatches(sha256, string(sum)) {
		return "", false
	}
	if _, err := os.Stat(executable(build)); err != nil {
		return "", false
	}
	return executable(build), true
}

func sumMatches(want, got string) bool { return want == "" || strings.EqualFold(want, got) }

// install makes the build appear with one rename, under a lock that all
// processes of this user share.
func (j *job) install(ctx context.Context) (string, error) {
	address, err := j.opts.URL()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(DownloadDir(), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(DownloadDir(), "lock"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another jev-mcp's download: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	if path, ok := downloaded(j.opts.SHA256); ok {
		return path, nil
	}

	// One fixed name lets the lock's holder clear what a killed process left.
	work := filepath.Join(DownloadDir(), "partial")
	if err := os.RemoveAll(work); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	staged, archive := filepath.Join(work, "build"), filepath.Join(work, "archive.zip")
	if err := os.MkdirAll(staged, 0o700); err != nil {
		return "", err
	}
	sum, err := j.fetch(ctx, address, archive)
	if err != nil {
		return "", err
	}
	if !sumMatches(j.opts.SHA256, sum) {
		return "", fmt.Errorf("the archive's SHA-256 is %s, but browser.download.sha256 requires %s", sum, j.opts.SHA256)
	}
	if err := unpack(ctx, archive, staged); err != nil {
		return "", fmt.Errorf("unpacking: %w", err)
	}
	if err := os.Chmod(executable(staged), 0o700); err != nil {
		return "", fmt.Errorf("the archive holds no %s", executable(""))
	}
	if err := os.WriteFile(filepath.Join(staged, sumFile), []byte(sum), 0o600); err != nil {
		return "", err
	}
	if err := os.RemoveAll(buildDir()); err != nil {
		return "", err
	}
	if err := os.Rename(staged, buildDir()); err != nil {
		return "", err
	}
	return executable(buildDir()), nil
}
