package app

import (
	"runtime/debug"
	"strings"
)

// sourceVersion is the version of a build that knows of no tag.
const sourceVersion = "0.1.0"

// Version is the product's version, without a leading "v". A release sets it
// with the linker's -X flag. Otherwise it is the one that Go recorded.
var Version string

func init() {
	if Version != "" {
		return
	}
	Version = sourceVersion
	build, ok := debug.ReadBuildInfo()
	if ok {
		Version = versionOf(build.Main.Version)
	}
}

// versionOf reads a module's version. Go calls a commit with no tag before it v0.0.0-TIME-HASH.
func versionOf(recorded string) string {
	commit, untagged := strings.CutPrefix(recorded, "v0.0.0-")
	switch {
	case untagged:
		return sourceVersion + "-" + commit
	case strings.HasPrefix(recorded, "v"):
		return recorded[1:]
	}
	return sourceVersion
}
