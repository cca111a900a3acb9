package session

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func box(kind string, content ...string) string {
	all := strings.Join(content, "")
	return string(binary.BigEndian.AppendUint32(nil, uint32(boxHeader+len(all)))) + kind + all
}

// movie is the head of a file that counts 1,000 units a second.
var movie = box("ftyp") + box("moov", box("mvhd"), box("trak", box("mdia", box("mdhd", "\x01", strings.Repeat("\x00", 21), "\x03\xe8"))))

func fragment(number uint32, start uint64) string {
	mfhd, tfdt := binary.BigEndian.AppendUint32(make([]byte, 4), number), binary.BigEndian.AppendUint64([]byte{1, 0, 0, 0}, start)
	return box("moof", box("mfhd", string(mfhd)), box("traf", box("tfhd"), box("tfdt", string(tfdt)))) + box("mdat", "pictures")
}

func TestAReelHoldsOnlyWholeFragmentsInOneTimeline(t *testing.T) {
	first := fragment(1, 0)
	cut := first[:len(first)-1]
	for name, c := range map[string]struct {
		takes []string
		want  string
	}{
		"no picture":           {[]string{movie + box("mfra")}, ""},
		"half a picture":       {[]string{movie + cut}, ""},
		"a cut end":            {[]string{movie + first + cut}, movie + first},
		"a box with no size":   {[]string{movie + first + "\x00\x00\x00\x00mdat"}, movie + first},
		"an empty first take":  {[]string{movie, movie + first}, movie + first},
		"a cut take, and more": {[]string{movie + first + cut, movie + first}, movie + first + fragment(3, 5000)},
		"two takes": {
			[]string{movie + first + box("mfra"), movie + first + fragment(2, 300) + box("mfra")},
			movie + first + fragment(2, 5000) + fragment(3, 5300),
		},
	} {
		for _, chunk := range []int{1, 7, 1000} {
			var file strings.Builder
			r := &reel{file: &file}
			for i, take := range c.takes {
				r.beginTake(time.Unix(int64(5*i), 0))
				for data := range slices.Chunk([]byte(take), chunk) {
					err := r.add(data)
					if err != nil {
						t.Fatalf("%s: %v", name, err)
					}
				}
			}
			if file.String() != c.want || r.size != int64(len(c.want)) {
				t.Errorf("%s, %d bytes at a time: got %q of size %d, want %q", name, chunk, file.String(), r.size, c.want)
			}
		}
	}
}

func TestAReelRefusesAFragmentWithNoTime(t *testing.T) {
	r := &reel{file: new(strings.Builder)}
	err := r.add([]byte(movie + box("moof", box("mfhd"))))
	if !errors.Is(err, errNotMP4) {
		t.Errorf("got %v", err)
	}
}
