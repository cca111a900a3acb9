package browserfind

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// These limits are far above what a real archive holds.
const (
	maxUnpacked = 2 << 30
	maxEntries  = 10_000
)

// unpack extracts files and folders, and refuses links and every name that leaves dir.
func unpack(ctx context.Context, archive, dir string) error {
	zr, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer func() { _ = zr.Close() }()
	if len(zr.File) > maxEntries {
		return fmt.Errorf("over the limit of %d files", maxEntries)
	}
	// archive/zip fails a read that passes the declared size, so declared sizes can be trusted.
	left := uint64(maxUnpacked)
	for _, f := range zr.File {
		if f.UncompressedSize64 > left {
			return fmt.Errorf("over the limit of %d GiB", maxUnpacked>>30)
		}
		left -= f.UncompressedSize64
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := extract(f, dir); err != nil {
			return fmt.Errorf("%q: %w", f.Name, err)
		}
	}
	return nil
}

func extract(f *zip.File, dir string) error {
	if !filepath.IsLocal(f.Name) {
		return errors.New("the name leaves the folder")
	}
	dest := filepath.Join(dir, f.Name)
	if f.Mode().IsDir() {
		return os.MkdirAll(dest, 0o700)
	}
	if !f.Mode().IsRegular() {
		return errors.New("not a plain file")
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o700); err != nil {
		return err
	}
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(dest, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|f.Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	// Without Sync, a power cut after the rename could leave a build of empty files.
	return errors.Join(err, out.Sync(), out.Close())
}
