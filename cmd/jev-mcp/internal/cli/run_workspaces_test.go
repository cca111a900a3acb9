package cli

import (
	"slices"
	"testing"
)

func TestSplitApp(t *testing.T) {
	for _, c := range []struct {
		app, system string
		want        []string
	}{
		{`sh 'my form.sh'`, "linux", []string{"sh", "my form.sh"}},
		{`Microsoft Word`, "darwin", []string{"Microsoft Word"}},
		{`C:\Program Files\Shop\shop.exe`, "windows", []string{`C:\Program Files\Shop\shop.exe`}},
		{`"notepad" "C:\notes\a.txt"`, "windows", []string{"notepad", `C:\notes\a.txt`}},
		{"", "windows", nil},
	} {
		got, err := splitApp(c.app, c.system)
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s on %s: %q, %v; want %q", c.app, c.system, got, err, c.want)
		}
	}
}
