package run

import (
	"sync"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

// filmGrace is how long a stop waits for the pictures of its last steps to be drawn.
const filmGrace = 85 * time.Millisecond

type filmer interface {
	Film() (stop func())
}

type lastFramer interface {
	LastFrame() <-chan action.Frame
}

// film saves the frames that a surface gives its actions, while the run goes on.
type film struct {
	// surface is nil if none are wanted, or it has none.
	surface filmer
	store   func(jpeg []byte) (string, error)
	// halt is nil while the surface is not being filmed.
	halt   func()
	saving sync.WaitGroup
	// last is the path of the frame on which the film ended, if that was kept.
	last string
}

func newFilm(s Surface, opts Options) *film {
	f := &film{store: opts.SaveFrame}
	if opts.SaveFrame != nil {
		f.surface, _ = s.(filmer)
	}
	return f
}

func (f *film) start() {
	if f.surface != nil && f.halt == nil {
		f.halt, f.last = f.surface.Film(), ""
	}
}

// keepLast saves the frame that the surface shows now. Its path is in last once the film has stopped.
func (f *film) keepLast() {
	surface, hasFrames := f.surface.(lastFramer)
	if !hasFrames || f.halt == nil {
		return
	}
	f.save(surface.LastFrame(), func(path string, _ action.Frame) { f.last = path })
}

// save stores a frame when it comes, and tells saved of it. One that cannot be stored is left out:
// the folder's fault is told with the run's other files.
func (f *film) save(frames <-chan action.Frame, saved func(path string, frame action.Frame)) {
	if frames == nil || f.halt == nil {
		return
	}
	f.saving.Go(func() {
		for frame := range frames {
			path, err := f.store(frame.JPEG)
			if err == nil {
				saved(path, frame)
			}
		}
	})
}

// stop returns once every frame has been recorded.
func (f *film) stop() {
	if f.halt == nil {
		return
	}
	halt := sync.OnceFunc(f.halt)
	hurry := time.AfterFunc(filmGrace, halt)
	f.saving.Wait()
	hurry.Stop()
	halt()
	f.halt = nil
}

// keepFrame records the last action's frame when that comes.
func (j *journal) keepFrame(frames <-chan action.Frame) {
	ref := j.ref
	j.film.save(frames, func(path string, frame action.Frame) {
		j.write(&trace.Evidence{Ref: ref, Screenshot: path, Box: frame.Target})
	})
}
