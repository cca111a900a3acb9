package machine

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	zoneFolder = "/usr/share/zoneinfo"
	// systemZone is what a browser goes by if it has no TZ.
	systemZone  = "/etc/localtime"
	maxZoneFile = 1 << 20
)

var (
	// wholeHours matches a POSIX rule that has no summer time, such as JST-9.
	wholeHours = regexp.MustCompile(`^(?:[A-Za-z]{3,}|<[^>]+>)([+-]?\d+)(?::00)*$`)
	// inDatabase matches the path of a zone's file, and captures its name.
	inDatabase = regexp.MustCompile(`/zoneinfo[^/]*/(?:posix/|right/)?(.+)`)
	// plainName is taken on trust, since the browser has a database where the system has none.
	plainName = regexp.MustCompile(`^(UTC|[A-Za-z]+(/[\w+-]+)+)$`)
)

// ZoneName returns the name of the time zone that a value of TZ stands for, or "" for the system's own.
// Chromium knows only names, and takes a path or a POSIX rule for UTC.
func ZoneName(tz string) (string, error) {
	name := strings.TrimPrefix(tz, ":")
	switch {
	case name == "":
		return "UTC", nil
	case name == systemZone:
		return "", nil
	case strings.HasPrefix(name, "/"):
		name = nameOfFile(name)
	case !isName(name):
		name = nameOfRule(name)
	}
	if name == "" {
		return "", fmt.Errorf("TZ=%.80q is no time zone that the browser knows, so pages get the system's; set TZ to a name such as Europe/Berlin", tz)
	}
	return name, nil
}

func isName(name string) bool {
	_, err := time.LoadLocation(name)
	if err == nil {
		return true
	}
	_, err = os.Stat(zoneFolder)
	return err != nil && plainName.MatchString(name)
}

func nameOfFile(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	found := inDatabase.FindStringSubmatch(target)
	if found != nil {
		return found[1]
	}
	return nameOfRule(ruleOf(target))
}

// nameOfRule returns a zone that keeps time by a POSIX rule today, or "".
func nameOfRule(rule string) string {
	if rule == "" {
		return ""
	}
	found := wholeHours.FindStringSubmatch(rule)
	if found != nil {
		west, _ := strconv.Atoi(found[1]) // Too many digits give a number that is out of range.
		if west < -14 || west > 12 {
			return ""
		}
		return fmt.Sprintf("Etc/GMT%+d", west)
	}
	paths, _ := filepath.Glob(zoneFolder + "/[A-Z]*/*") // The pattern is valid.
	for _, path := range paths {
		if ruleOf(path) == rule {
			return strings.TrimPrefix(path, zoneFolder+"/")
		}
	}
	return ""
}

// ruleOf returns the POSIX rule that is the last line of a zone's file (RFC 8536), or "".
func ruleOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	content, _ := io.ReadAll(io.LimitReader(file, maxZoneFile)) // What cannot be read has no rule.
	text, isZone := strings.CutPrefix(strings.TrimSuffix(string(content), "\n"), "TZif")
	if !isZone {
		return ""
	}
	return text[strings.LastIndexByte(text, '\n')+1:]
}
