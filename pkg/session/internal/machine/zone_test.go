//go:build unix

package machine_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/session/internal/machine"
)

// The judge is the C library, through date.
func TestZoneNameKeepsTheSameTime(t *testing.T) {
	const paris = "/usr/share/zoneinfo/Europe/Paris"
	link, copied := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "copy")
	content, err := os.ReadFile(paris)
	err = errors.Join(err, os.Symlink(paris, link), os.WriteFile(copied, content, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	for _, tz := range []string{
		"Asia/Tokyo", ":America/Argentina/Salta", "Etc/GMT+3", "Japan", "UTC", "", "EST5EDT", paris, ":" + paris, ":" + link, copied,
		"UTC0", "JST-9", "UTC+3", "GMT-02:00", "<+03>-3", "IST-5:30", "CET-1CEST,M3.5.0,M10.5.0/3", "EST5EDT,M3.2.0,M11.1.0",
	} {
		name, err := machine.ZoneName(tz)
		zone, unknown := time.LoadLocation(name)
		if err != nil || unknown != nil || name == "" {
			t.Errorf("%q: got %q, %v, %v", tz, name, err, unknown)
			continue
		}
		for _, month := range []time.Month{time.January, time.July} {
			at := time.Date(2026, month, 9, 12, 0, 0, 0, time.UTC)
			date := exec.CommandContext(t.Context(), "date", "-d", at.Format(time.RFC3339), "+%z")
			date.Env = []string{"TZ=" + tz}
			want, err := date.Output()
			got := at.In(zone).Format("-0700\n")
			if err != nil || got != string(want) {
				t.Errorf("%q as %s in %s: got %q, want %q (%v)", tz, name, month, got, want, err)
			}
		}
	}
}

func TestZoneWithNoName(t *testing.T) {
	for _, tz := range []string{"Nonsense", "Europe/Berln", "UTC+99", "ABC-1:07", "/no/such/file", "/dev/zero"} {
		name, err := machine.ZoneName(tz)
		if err == nil || !strings.Contains(err.Error(), tz) {
			t.Errorf("%q: got %q, %v", tz, name, err)
		}
	}
	name, err := machine.ZoneName(":/etc/localtime")
	if name != "" || err != nil {
		t.Errorf("the system's zone: got %q, %v", name, err)
	}
}
