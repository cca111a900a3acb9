package session

import (
	"encoding/binary"
	"errors"
	"io"
	"time"
)

const boxHeader = 8

var errNotMP4 = errors.New("the browser's recording is not the fragmented MP4 that was expected")

// reel joins a tab's takes, each a fragmented MP4 of its own, into one.
// It writes only whole fragments, so what it has written can always be played.
type reel struct {
	file io.Writer
	size int64
	// unread is the start of a box that has yet to come whole, and held the boxes that wait for their pictures.
	unread, held []byte
	// began is when the first take did, and offset how much later the present one.
	began  time.Time
	offset time.Duration
	// timescale is how many of the file's units of time make a second.
	timescale uint32
	fragments uint32
}

// beginTake says that what is written next is a new recording.
func (r *reel) beginTake(now time.Time) {
	if r.size == 0 {
		r.began = now
	}
	r.unread, r.held, r.offset = nil, nil, now.Sub(r.began)
}

// add takes the next bytes of the present take.
func (r *reel) add(data []byte) error {
	r.unread = append(r.unread, data...)
	for {
		box, rest := cutBox(r.unread)
		if box == nil {
			return nil
		}
		r.unread = rest
		err := r.addBox(box)
		if err != nil {
			return err
		}
	}
}

// addBox leaves out a later take's header, and each take's index, which holds only for the take alone.
func (r *reel) addBox(box []byte) error {
	switch kindOf(box) {
	case "ftyp", "moov":
		if r.size == 0 {
			r.held = append(r.held, box...)
		}
		// In version 1 of this box, the timescale follows two dates of 8 bytes.
		media := findBox(box, "moov", "trak", "mdia", "mdhd")
		if len(media) >= 24 && media[0] == 1 {
			r.timescale = binary.BigEndian.Uint32(media[20:])
		}
	case "moof":
		number, start := findBox(box, "moof", "mfhd"), findBox(box, "moof", "traf", "tfdt")
		if len(number) != 8 || len(start) != 12 || r.timescale == 0 {
			return errNotMP4
		}
		r.fragments++
		binary.BigEndian.PutUint32(number[4:], r.fragments)
		binary.BigEndian.PutUint64(start[4:], binary.BigEndian.Uint64(start[4:])+uint64(r.offset.Seconds()*float64(r.timescale)))
		r.held = append(r.held, box...)
	case "mdat":
		written, err := r.file.Write(append(r.held, box...))
		if err != nil {
			return err
		}
		r.size, r.held = r.size+int64(written), nil
	}
	return nil
}

func kindOf(box []byte) string { return string(box[4:boxHeader]) }

// cutBox returns the first box and what follows it, or nil if it is not whole.
func cutBox(data []byte) (box, rest []byte) {
	if len(data) < boxHeader {
		return nil, data
	}
	size := int64(binary.BigEndian.Uint32(data))
	if size < boxHeader || size > int64(len(data)) {
		return nil, data
	}
	return data[:size], data[size:]
}

// findBox returns the content of the box at the end of a path of kinds, or nil.
func findBox(boxes []byte, path ...string) []byte {
	if len(path) == 0 {
		return boxes
	}
	for box, rest := cutBox(boxes); box != nil; box, rest = cutBox(rest) {
		if kindOf(box) == path[0] {
			return findBox(box[boxHeader:], path[1:]...)
		}
	}
	return nil
}
