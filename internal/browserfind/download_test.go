package browserfind

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const shellBytes = "#!/bin/sh\necho shell\n"

// archive zips a shell as its publisher lays it out, and then the extra entries.
func archive(t *testing.T, extra ...zip.FileHeader) []byte {
	t.Helper()
	return zipOf(t, append([]zip.FileHeader{{Name: filepath.ToSlash(executable(""))}}, extra...)...)
}

func zipOf(t *testing.T, entries ...zip.FileHeader) []byte {
	t.Helper()
	var buf bytes.Buffer
	zw := zip.NewWriter(&buf)
	for _, h := range entries {
		create := zw.CreateHeader
		if h.UncompressedSize64 > 0 {
			create = zw.CreateRaw
		}
		w, err := create(&h)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte(shellBytes))
	}
	if err := zw.Close(); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

// mirror gives the test an empty cache and the only Download that it may use: a loopback mirror's.
func mirror(t *testing.T, h http.HandlerFunc) (Download, *atomic.Int32) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	var hits atomic.Int32
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		if want := "/cft/" + Version + "/" + platform + "/chrome-headless-shell-" + platform + ".zip"; r.URL.Path != want {
			t.Errorf("asked for %s, want %s", r.URL.Path, want)
		}
		h(w, r)
	}))
	t.Cleanup(srv.Close)
	return Download{Enabled: true, Mirror: srv.URL + "/cft/"}, &hits
}

func serve(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

// held sends half of data, and the rest once release closes.
func held(data []byte, release <-chan struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		_, _ = w.Write(data[:len(data)/2])
		w.(http.Flusher).Flush()
		select {
		case <-release:
			_, _ = w.Write(data[len(data)/2:])
		case <-r.Context().Done():
		}
	}
}

func downloader(t *testing.T) *Downloader {
	d := &Downloader{}
	t.Cleanup(d.Close)
	return d
}

// giveUpMidway waits until some bytes have come, and returns the progress then.
func giveUpMidway(t *testing.T, d *Downloader, opts Download) (last Progress) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := d.Get(ctx, opts, func(p Progress) {
		if last = p; p.Done > 0 {
			cancel()
		}
	})
	if !errors.Is(err, ErrPending) {
		t.Fatalf("got %v, want ErrPending", err)
	}
	return last
}

func wantShell(t *testing.T, path string, err error) {
	t.Helper()
	if err != nil {
		t.Errorf("Get: %v", err)
	} else if data, err := os.ReadFile(path); string(data) != shellBytes {
		t.Errorf("%s holds %q, %v", path, data, err)
	}
}

func wantNothingLeft(t *testing.T) {
	t.Helper()
	_ = filepath.WalkDir(os.Getenv("HOME"), func(path string, d fs.DirEntry, _ error) error {
		if !d.IsDir() && d.Name() != "lock" {
			t.Errorf("%s was left behind", path)
		}
		return nil
	})
}

func TestThePublishersAddress(t *testing.T) {
	u, err := Download{}.URL()
	want := "https://storage.googleapis.com/chrome-for-testing-public/160.0.8195.19/" + platform + "/chrome-headless-shell-" + platform + ".zip"
	if err != nil || u.String() != want {
		t.Errorf("got %v, %v", u, err)
	}
}

func TestOnlyLoopbackMayBePlainHTTP(t *testing.T) {
	for mirror, ok := range map[string]bool{
		"https://mirror.test/a": true, "http://localhost:1": true, "http://[::1]:1": true,
		"http://mirror.test": false, "http://127.0.0.1.mirror.test": false, "file:///tmp": false, "mirror.test": false,
	} {
		u, err := Download{Mirror: mirror}.URL()
		if (err == nil) != ok {
			t.Errorf("%s: got %v, %v", mirror, u, err)
		}
	}
}

func TestADownloadOutlastsItsCaller(t *testing.T) {
	data, release := archive(t), make(chan struct{})
	opts, hits := mirror(t, held(data, release))
	d := downloader(t)
	if got, want := giveUpMidway(t, d, opts), (Progress{int64(len(data) / 2), int64(len(data))}); got != want {
		t.Errorf("progress %#v, want %#v", got, want)
	}
	if path, ok := downloaded(""); ok {
		t.Errorf("%s is offered before it is whole", path)
	}
	close(release)
	path, err := d.Get(t.Context(), opts, nil)
	wantShell(t, path, err)

	opts.Enabled = false
	path, err = downloader(t).Get(t.Context(), opts, nil)
	wantShell(t, path, err)
	if hits.Load() != 1 {
		t.Errorf("%d requests, want 1", hits.Load())
	}
}

func TestServersShareOneDownload(t *testing.T) {
	release := make(chan struct{})
	opts, hits := mirror(t, held(archive(t), release))
	giveUpMidway(t, downloader(t), opts)
	var waiting, done sync.WaitGroup
	for range 3 {
		d := downloader(t)
		waiting.Add(1)
		reported := sync.OnceFunc(waiting.Done)
		done.Go(func() {
			path, err := d.Get(t.Context(), opts, func(Progress) { reported() })
			wantShell(t, path, err)
		})
	}
	waiting.Wait()
	close(release)
	done.Wait()
	if hits.Load() != 1 {
		t.Errorf("%d requests, want 1", hits.Load())
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	opts, _ := mirror(t, held(archive(t), nil))
	d := downloader(t)
	giveUpMidway(t, d, opts)
	d.Close()
	wantNothingLeft(t)
}

func TestAKilledServersFilesAreCleared(t *testing.T) {
	opts, _ := mirror(t, serve(archive(t)))
	stale := executable(filepath.Join(DownloadDir(), "partial", "build"))
	if err := errors.Join(os.MkdirAll(filepath.Dir(stale), 0o700), os.WriteFile(stale, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	path, err := downloader(t).Get(t.Context(), opts, nil)
	wantShell(t, path, err)
}

func TestSwitchedOff(t *testing.T) {
	opts, hits := mirror(t, serve(archive(t)))
	opts.Enabled = false
	if _, err := downloader(t).Get(t.Context(), opts, nil); !errors.Is(err, ErrDisabled) || hits.Load() != 0 {
		t.Errorf("got %v after %d requests", err, hits.Load())
	}
}

func TestARequiredChecksumCoversTheCacheToo(t *testing.T) {
	data := archive(t)
	opts, _ := mirror(t, serve(data))
	d, wrong := downloader(t), opts
	wrong.SHA256, opts.SHA256 = strings.Repeat("0", 64), fmt.Sprintf("%X", sha256.Sum256(data))
	refused := func() {
		t.Helper()
		if _, err := d.Get(t.Context(), wrong, nil); err == nil || !strings.Contains(err.Error(), strings.ToLower(opts.SHA256)) {
			t.Errorf("got %v, want the real checksum named", err)
		}
	}
	refused()
	wantNothingLeft(t)
	path, err := d.Get(t.Context(), opts, nil)
	wantShell(t, path, err)
	refused()
}

func TestABadDownloadLeavesNothingAndIsTriedAfresh(t *testing.T) {
	link := zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink | 0o777)
	sized := func(n int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", strconv.Itoa(n)) }
	}
	for want, bad := range map[string]http.HandlerFunc{
		"status 404":           http.NotFound,
		"unexpected EOF":       sized(100),
		"limit of 512 MiB":     sized(maxArchive + 1),
		"not a valid zip":      serve([]byte("<html>Sign in to the network</html>")),
		"holds no":             serve(zipOf(t, zip.FileHeader{Name: "README"})),
		"leaves the folder":    serve(archive(t, zip.FileHeader{Name: "../../../outside"})),
		"not a plain file":     serve(archive(t, link)),
		"limit of 2 GiB":       serve(archive(t, zip.FileHeader{Name: "big", UncompressedSize64: maxUnpacked})),
		"limit of 10000 files": serve(archive(t, make([]zip.FileHeader, maxEntries)...)),
		"not https":            http.RedirectHandler("ftp://127.0.0.1/", http.StatusFound).ServeHTTP,
	} {
		t.Run(want, func(t *testing.T) {
			var mended atomic.Bool
			good := serve(archive(t))
			opts, _ := mirror(t, func(w http.ResponseWriter, r *http.Request) {
				if mended.Load() {
					good(w, r)
				} else {
					bad(w, r)
				}
			})
			d := downloader(t)
			if _, err := d.Get(t.Context(), opts, nil); err == nil || !strings.Contains(err.Error(), want) {
				t.Fatalf("got %v", err)
			}
			wantNothingLeft(t)
			mended.Store(true)
			path, err := d.Get(t.Context(), opts, nil)
			wantShell(t, path, err)
		})
	}
}

func TestAStalledServerIsGivenUp(t *testing.T) {
	defer func(limit time.Duration) { stallLimit = limit }(stallLimit)
	stallLimit = 50 * time.Millisecond
	opts, _ := mirror(t, held(archive(t), nil))
	if _, err := downloader(t).Get(t.Context(), opts, nil); err == nil || !strings.Contains(err.Error(), "nothing arrived") {
		t.Errorf("got %v", err)
	}
	wantNothingLeft(t)
}
