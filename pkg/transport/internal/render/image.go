package render

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/image/draw"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

const (
	// Model APIs refuse a side of 2,000 px once a conversation holds many images.
	maxImageSide = 1999
	// Hosts refuse a result over 1 MB, base64 and text included.
	maxImageBytes = 720_000
	jpegQuality   = 75
	// A result attaches the newest maxImages, and names the newest maxNamedImages.
	maxImages      = 4
	maxNamedImages = 10
)

// Album is the screenshots that a result may carry.
type Album struct {
	// Asked are those of screenshot steps. Final is the path of the one that the call ended on, or empty.
	Asked []run.Picture
	Final string
	// Wanted says that the caller can see images.
	Wanted bool
}

// FinalPicture returns the path of the picture that the last of so many steps took, or "".
func FinalPicture(asked []run.Picture, executed int) string {
	if len(asked) == 0 || asked[len(asked)-1].Step != executed {
		return ""
	}
	return asked[len(asked)-1].Path
}

// paths lists each picture once, in order.
func (a Album) paths() (paths []string) {
	for _, picture := range a.Asked {
		paths = append(paths, picture.Path)
	}
	if a.Final != "" && !slices.Contains(paths, a.Final) {
		paths = append(paths, a.Final)
	}
	return paths
}

// attach returns the newest pictures as image blocks, if they are wanted, and a sentence that says which applies.
func (a Album) attach() (blocks []mcp.Content, sentence string) {
	if !a.Wanted {
		return nil, "No image: imageInput is off."
	}
	paths := textkit.Last(a.paths(), maxImages)
	var scaled string
	for _, path := range paths {
		shot, err := os.ReadFile(path)
		var block mcp.ImageContent
		if err == nil {
			block, scaled, err = imageBlock(shot, maxImageBytes/len(paths))
		}
		if err != nil {
			return nil, "No image is attached, as the screenshot cannot be read."
		}
		blocks = append(blocks, block)
	}
	switch len(blocks) {
	case 0:
		return nil, "No image is attached, as no screenshot was saved."
	case 1:
		return blocks, "A screenshot is attached" + scaled + "; if you cannot see it, verify from the text."
	}
	return blocks, fmt.Sprintf("The last %d screenshots are attached, in order; if you cannot see them, verify from the text.", len(blocks))
}

// name has a story name the pictures that steps asked for, and the final one if that is of use.
func (a Album) name(s *story, wantsFinal bool, form Form) {
	for _, path := range textkit.Last(a.paths(), maxNamedImages) {
		isAsked := slices.ContainsFunc(a.Asked, func(p run.Picture) bool { return p.Path == path })
		s.name("screenshot: ", path, isAsked || wantsFinal, form)
	}
	if len(a.Asked) > 0 {
		s.size += len(s.tail.String())
	}
}

// imageBlock turns a screenshot into a block that hosts and models accept. The
// note says how it was scaled, if it was.
func imageBlock(shot []byte, maxBytes int) (block mcp.ImageContent, note string, err error) {
	size, err := png.DecodeConfig(bytes.NewReader(shot))
	if err != nil {
		return block, "", err
	}
	side := max(size.Width, size.Height)
	if side <= maxImageSide && len(shot) <= maxBytes {
		return mcp.NewImageContent(base64.StdEncoding.EncodeToString(shot), "image/png"), "", nil
	}
	full, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return block, "", err
	}
	for target := min(side, maxImageSide); ; target = target * 3 / 4 {
		picture := full
		if target < side {
			small := image.NewRGBA(image.Rect(0, 0, max(size.Width*target/side, 1), max(size.Height*target/side, 1)))
			draw.ApproxBiLinear.Scale(small, small.Rect, full, full.Bounds(), draw.Src, nil)
			picture = small
			note = fmt.Sprintf(", scaled from %dx%d to %dx%d", size.Width, size.Height, small.Rect.Dx(), small.Rect.Dy())
		}
		var out bytes.Buffer
		if err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: jpegQuality}); err != nil {
			return block, "", err
		}
		if out.Len() <= maxBytes {
			return mcp.NewImageContent(base64.StdEncoding.EncodeToString(out.Bytes()), "image/jpeg"), note, nil
		}
	}
}
