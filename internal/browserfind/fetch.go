package browserfind

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"runtime"
	"time"
)

const (
	publisher = "https://storage.googleapis.com/chrome-for-testing-public"
	// maxArchive is several times the size of a real archive.
	maxArchive   = 512 << 20
	maxRedirects = 10
)

// stallLimit is how long the server may send nothing.
var stallLimit = 30 * time.Second

// URL returns the archive's address.
func (o Download) URL() (*url.URL, error) {
	if platform == "" {
		return nil, fmt.Errorf("there is no build for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	base, err := url.Parse(cmp.Or(o.Mirror, publisher))
	if err != nil || !secure(base) {
		return nil, errors.New("browser.download.mirror must be an https address, or an http one on loopback")
	}
	return base.JoinPath(Version, platform, folder+".zip"), nil
}

// secure reports whether a program may be fetched from u.
func secure(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" && u.Host != "" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	if !secure(req.URL) {
		return errors.New("redirected to an address that is not https")
	}
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

// fetch saves address as the file dest and returns its SHA-256.
func (j *job) fetch(ctx context.Context, address *url.URL, dest string) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("nothing arrived for %s", stallLimit)) })
	defer stall.Stop()

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	req.Close = true
	resp, err := (&http.Client{CheckRedirect: checkRedirect}).Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered with status %d", address.Redacted(), resp.StatusCode)
	}
	tooLarge := fmt.Errorf("the archive is over the limit of %d MiB", maxArchive>>20)
	if resp.ContentLength > maxArchive {
		return "", tooLarge
	}
	j.total.Store(max(resp.ContentLength, 0))

	file, err := os.Create(dest)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	count := writerFunc(func(p []byte) (int, error) {
		stall.Reset(stallLimit)
		if j.done.Add(int64(len(p))) > maxArchive {
			return 0, tooLarge
		}
		return len(p), nil
	})
	_, err = io.Copy(io.MultiWriter(count, hash, file), resp.Body)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", fmt.Errorf("reading %s: %w", address.Redacted(), err)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
