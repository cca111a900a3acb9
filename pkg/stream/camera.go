package stream

import (
	"context"
	"sync"
	"time"
)

// camera runs one Watch of a source for all its viewers.
type camera struct {
	frame   latest[[]byte]
	viewers int
	cancel  context.CancelFunc
	filming sync.WaitGroup
}

// cameras holds the camera of each source that has a viewer.
type cameras struct {
	mu       sync.Mutex
	bySource map[*Source]*camera
}

// join returns a source's frames, which come until leave is called.
func (all *cameras) join(src *Source) (frames *latest[[]byte], leave func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c := all.bySource[src]
	if c == nil {
		c = startCamera(src)
		all.bySource[src] = c
	}
	c.viewers++
	return &c.frame, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		c.viewers--
		if c.viewers == 0 {
			delete(all.bySource, src)
			c.cancel()
			c.filming.Wait()
		}
	}
}

func startCamera(src *Source) *camera {
	ctx, cancel := context.WithCancel(context.Background())
	c := &camera{cancel: cancel}
	show := func(jpeg []byte) { c.frame.update(func(b *[]byte) { *b = jpeg }) }
	c.filming.Go(func() {
		for ctx.Err() == nil {
			// A failure is a browser closing, which the picture's label tells of.
			_ = src.Watch(ctx, show)
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	})
	return c
}
