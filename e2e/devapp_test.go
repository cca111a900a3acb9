package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// mendedApp returns a copy of testdata/devapp with all its fixes.
func mendedApp(t *testing.T) string {
	dir := testkit.Project(t, "devapp")
	for _, path := range must(filepath.Glob(filepath.Join(dir, "fixes", "*.json"))) {
		var fixes []struct{ File, Find, Replace string }
		if err := json.Unmarshal([]byte("["+strings.Trim(string(must(os.ReadFile(path))), "[]\n")+"]"), &fixes); err != nil {
			t.Fatal(err)
		}
		for _, fix := range fixes {
			file := filepath.Join(dir, fix.File)
			if err := os.WriteFile(file, []byte(strings.Replace(string(must(os.ReadFile(file))), fix.Find, fix.Replace, 1)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
}

func TestEachFaultOfAViteAppIsFoundAndKeptAsAPlan(t *testing.T) {
	t.Parallel()
	faulty, mended := &site{url: testkit.Vite(t, testkit.Project(t, "devapp"))}, &site{url: testkit.Vite(t, mendedApp(t))}
	m := newMachine(t, obj{"results": "text"})
	c := m.stdio(host{})
	emulate := func(options obj) obj { return obj{"type": "emulate", "options": options} }
	inspect := obj{"type": "inspect"}
	for _, job := range []struct {
		plan  []obj
		cause []string
	}{
		{[]obj{click("Deliveries"), click("Details for PW-1043"), inspect}, []string{"reading 'name'", "src/Deliveries.jsx:10"}},
		{[]obj{click("Parcels"), {"type": "requests", "text": "/api/parcels"}}, []string{`"value":750,"unit":"g"`}},
		{[]obj{click("Invoices"), click("Export CSV")}, []string{"INV-202,Elm, Fir and Company,312.00"}},
		{[]obj{click("Booking"), inspect}, []string{"Book delivery", ".toast", "styles.css:26"}},
		{[]obj{emulate(obj{"timezone": "America/Los_Angeles"}), click("Pickups"), {"type": "read", "target": "Birch Bakery"}}, []string{"11 March"}},
		{[]obj{{"type": "mock", "url": "/api/report", "options": obj{"status": 500}}, click("Report"), {"type": "read", "target": "main"}}, []string{"mocked GET /api/report 500", "Loading report"}},
		{[]obj{emulate(obj{"colorScheme": "dark"}), click("Depots"), inspect}, []string{".hours", "styles.css:24"}},
		{[]obj{emulate(obj{"device": "phone"}), click("Couriers"), inspect}, []string{"scrolls sideways", "min-width: 720px", "styles.css:23"}},
	} {
		faulty.do(c, "/", job.plan).is("done_unverified").says(job.cause...).within(1500)
	}

	// The phone was set by an earlier call, and the saved plan must still fail without the fix.
	kept := mended.do(c, "/", []obj{click("Couriers")}, "js:document.documentElement.scrollWidth < 400").is("verified").PlanPath
	plans := append(must(filepath.Glob(filepath.Join(testkit.Root(), "testdata", "devapp", "plans", "*.json"))), kept)
	for app, want := range map[*site]string{faulty: "0 of 9 task files reached", mended: "9 of 9 task files reached"} {
		out, code := m.cli(append([]string{"run", "--jobs", "3", "--start", app.url}, plans...)...)
		holds(t, out, want)
		if (code == 0) != (app == mended) || code > 1 {
			t.Errorf("%s, and the exit code is %d", want, code)
		}
	}
}
