package session

import (
	"encoding/binary"
	"io"
)

// playableLength returns how much of a fragmented MP4 file of some size can be played:
// up to the end of its last whole box of pictures or index. It is 0 if there is no picture.
func playableLength(file io.ReaderAt, size int64) (length int64) {
	var header [8]byte
	for at := int64(0); at < size; {
		_, err := file.ReadAt(header[:], at)
		boxSize := int64(binary.BigEndian.Uint32(header[:]))
		at += boxSize
		if err != nil || boxSize < int64(len(header)) || at > size {
			break
		}
		kind := string(header[4:])
		if kind == "mdat" || kind == "mfra" && length > 0 {
			length = at
		}
	}
	return length
}
