package browserfind

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// downloadLimit bounds one download, including the wait for another process's.
const downloadLimit = 15 * time.Minute

const reportEvery = 500 * time.Millisecond

var (
	// ErrPending means that the caller stopped waiting and the download goes on.
	ErrPending = errors.New("the browser is still downloading")
	// ErrDisabled means that a download was needed and the settings forbid it.
	ErrDisabled = errors.New("downloading a browser is off (browser.download.enabled)")
)

// Download holds the browser.download settings. The zero value downloads nothing.
type Download struct {
	Enabled bool `json:"enabled"`
	// Mirror replaces the publisher's base address.
	Mirror string `json:"mirror" validate:"omitempty,http_url"`
	// SHA256 is the archive's, in hex. If it is empty, any is taken.
	SHA256 string `json:"sha256" validate:"omitempty,len=64,hexadecimal"`
}

// Progress counts the archive's bytes. Total is 0 while it is unknown.
type Progress struct{ Done, Total int64 }

func (p Progress) String() string {
	size := fmt.Sprintf("%d MB", p.Done/1e6)
	if p.Total > 0 {
		size = fmt.Sprintf("%d of %d MB", p.Done/1e6, p.Total/1e6)
	}
	return fmt.Sprintf("downloading Chrome for Testing %s: %s", Version, size)
}

// Downloader runs one download at a time, which outlasts the calls that wait
// for it. The zero value is ready to use.
type Downloader struct {
	mu  sync.Mutex
	job *job
}

type job struct {
	opts        Download
	done, total atomic.Int64
	cancel      context.CancelFunc
	finished    chan struct{}
	path        string // path and err are set before finished closes
	err         error
}

func (j *job) progress() Progress { return Progress{j.done.Load(), j.total.Load()} }

func (j *job) stop() {
	j.cancel()
	<-j.finished
}

// Get returns the shell's path, downloading it if need be, and calls progress
// (if not nil) twice a second meanwhile. If ctx ends first, the error wraps
// ErrPending. A failure is reported once, and the call after that starts afresh.
func (d *Downloader) Get(ctx context.Context, opts Download, progress func(Progress)) (string, error) {
	if path, ok := downloaded(opts.SHA256); ok {
		return path, nil
	}
	if !opts.Enabled {
		d.Close()
		return "", ErrDisabled
	}
	j := d.running(ctx, opts)
	tick := time.NewTicker(reportEvery)
	defer tick.Stop()
	for {
		if progress != nil {
			progress(j.progress())
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return "", fmt.Errorf("%w (%s)", ErrPending, j.progress())
		case <-j.finished:
			d.forget(j)
			return j.path, j.err
		}
	}
}

// running returns the job for opts, replacing one that had other settings.
func (d *Downloader) running(ctx context.Context, opts Download) *job {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.job != nil {
		if d.job.opts == opts {
			return d.job
		}
		d.job.stop()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), downloadLimit)
	j := &job{opts: opts, cancel: cancel, finished: make(chan struct{})}
	go func() {
		defer close(j.finished)
		defer cancel()
		if j.path, j.err = j.install(ctx); j.err != nil {
			j.err = fmt.Errorf("downloading Chrome for Testing %s failed: %w", Version, j.err)
		}
	}()
	d.job = j
	return j
}

func (d *Downloader) forget(j *job) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.job == j {
		d.job = nil
	}
}

// Close ends a running download and waits until its partial files are gone.
func (d *Downloader) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.job != nil {
		d.job.stop()
		d.job = nil
	}
}
