package wire

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	// keepAliveInterval is well under the 60 s of silence after which proxies and
	// some hosts give up. Node's fetch gives up after 300 s.
	keepAliveInterval = 15 * time.Second
	// stallLimit ends a response whose client has stopped reading.
	stallLimit  = 5 * time.Minute
	eventStream = "text/event-stream"
)

// keepAlive writes a comment to every open event stream at intervals. mcp-go's own
// pings would not reach the reply to a call, which is silent while the call works.
func keepAlive(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		live := &liveWriter{out: w, header: http.Header{}}
		ctx, cancel := context.WithCancel(context.WithValue(r.Context(), liveWriterKey{}, live))
		var beating sync.WaitGroup
		defer beating.Wait()
		defer cancel()
		beating.Go(func() {
			for {
				select {
				case <-time.After(keepAliveInterval):
					live.beat()
				case <-ctx.Done():
					return
				}
			}
		})
		next.ServeHTTP(live, r.WithContext(ctx))
	})
}

type liveWriterKey struct{}

// allowStream lets keepAlive turn the reply to r into an event stream, if the client takes one.
// It is for a request that has been read and accepted, whose status can no longer matter.
func allowStream(ctx context.Context, r *http.Request) context.Context {
	live, ok := ctx.Value(liveWriterKey{}).(*liveWriter)
	if ok {
		live.mu.Lock()
		defer live.mu.Unlock()
		live.mayStream = strings.Contains(strings.Join(r.Header.Values("Accept"), ","), eventStream)
	}
	return ctx
}

// liveWriter shares a response between its handler and the keep-alive.
// It relies on mcp-go's writing each message in one Write.
type liveWriter struct {
	// header is the handler's own, since the keep-alive may send another.
	header http.Header

	mu        sync.Mutex
	out       http.ResponseWriter
	mayStream bool
	// sentType is the Content-Type that the client has, once begun is set.
	begun    bool
	sentType string
}

func (w *liveWriter) Header() http.Header { return w.header }

func (w *liveWriter) WriteHeader(status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.begin(status, w.header)
}

func (w *liveWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.begin(http.StatusOK, w.header)
	if w.header.Get("Content-Type") == w.sentType {
		return w.write(p)
	}
	// The handler answers with a line of JSON, but the keep-alive has begun a stream.
	_, err := w.write(fmt.Appendf(nil, "event: message\ndata: %s\n", p))
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *liveWriter) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.begin(http.StatusOK, w.header)
	w.flush()
}

func (w *liveWriter) beat() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.mayStream {
		w.begin(http.StatusOK, http.Header{"Content-Type": {eventStream}, "Cache-Control": {"no-cache"}})
	}
	if w.sentType == eventStream {
		_, _ = w.write([]byte(": keep-alive\n\n")) // A failed write ends the request's context.
		w.flush()
	}
}

func (w *liveWriter) begin(status int, header http.Header) {
	if w.begun {
		return
	}
	w.begun, w.sentType = true, header.Get("Content-Type")
	maps.Copy(w.out.Header(), header)
	w.out.WriteHeader(status)
}

func (w *liveWriter) write(p []byte) (int, error) {
	_ = http.NewResponseController(w.out).SetWriteDeadline(time.Now().Add(stallLimit)) // The write fails too.
	return w.out.Write(p)
}

func (w *liveWriter) flush() {
	_ = http.NewResponseController(w.out).Flush() // A failed write ends the request's context.
}
