package render

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/image/draw"
)

const (
	// Model APIs refuse a side of 2,000 px once a conversation holds many images.
	maxImageSide = 1999
	// Hosts refuse a result over 1 MB, base64 and text included.
	maxImageBytes = 720_000
	jpegQuality   = 75
)

// Picture is a screenshot that a result may carry.
type Picture struct {
	// Path is empty if none was saved.
	Path string
	// Wanted says that the caller can see images.
	Wanted bool
}

// attach returns the picture as an image block, if it is wanted, and a sentence that says which applies.
func (p Picture) attach() ([]mcp.Content, string) {
	if !p.Wanted {
		return nil, "No image: imageInput is off."
	}
	shot, err := os.ReadFile(p.Path)
	if err != nil {
		return nil, "No image is attached, as no screenshot was saved."
	}
	block, scaled, err := imageBlock(shot)
	if err != nil {
		return nil, "No image is attached, as the screenshot cannot be read."
	}
	return []mcp.Content{block}, "A screenshot is attached" + scaled + "; if you cannot see it, verify from the text."
}

// imageBlock turns a screenshot into a block that hosts and models accept. The
// note says how it was scaled, if it was.
func imageBlock(shot []byte) (block mcp.ImageContent, note string, err error) {
	size, err := png.DecodeConfig(bytes.NewReader(shot))
	if err != nil {
		return block, "", err
	}
	side := max(size.Width, size.Height)
	if side <= maxImageSide && len(shot) <= maxImageBytes {
		return mcp.NewImageContent(base64.StdEncoding.EncodeToString(shot), "image/png"), "", nil
	}
	full, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return block, "", err
	}
	for target := min(side, maxImageSide); ; target = target * 3 / 4 {
		picture := full
		if target < side {
			small := image.NewRGBA(image.Rect(0, 0, size.Width*target/side, size.Height*target/side))
			draw.ApproxBiLinear.Scale(small, small.Rect, full, full.Bounds(), draw.Src, nil)
			picture = small
			note = fmt.Sprintf(", scaled from %dx%d to %dx%d", size.Width, size.Height, small.Rect.Dx(), small.Rect.Dy())
		}
		var out bytes.Buffer
		if err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: jpegQuality}); err != nil {
			return block, "", err
		}
		if out.Len() <= maxImageBytes {
			return mcp.NewImageContent(base64.StdEncoding.EncodeToString(out.Bytes()), "image/jpeg"), note, nil
		}
	}
}
