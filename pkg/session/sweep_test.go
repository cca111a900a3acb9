package session_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/observe"
)

// people is a list that draws only the rows in view, and fetches none.
const people = `<div id=pane style="height:300px;overflow:auto"><div id=rows style="height:%dpx;position:relative"></div></div><script>
(pane.onscroll = () => rows.innerHTML = Array.from({length: 11}, (_, i) => Math.floor(pane.scrollTop / 30) + i).filter((n) => 30 * n < rows.clientHeight).map((n) =>
  "<div class=row style='position:absolute;top:" + 30 * n + "px'>Person " + n + " <button onclick='log(" + n + ")'>Edit</button></div>").join(""))()</script>`

func TestRowsThatAreNotDrawn(t *testing.T) {
	t.Parallel()
	d, show := pages(t, map[string]string{"short": fmt.Sprintf(people, 6000), "endless": fmt.Sprintf(people, 30_000_000)})
	const edit = `{"type":"click","target":"Edit","within":"Person %d"}`
	show(t, "short")
	d.do(edit+","+edit+","+edit, 199, 0, 120)
	d.wantLog("199", "0", "120")
	has(t, d.do(`{"type":"read","target":"Person 42"}`).Outputs, "Person 42 [e")

	before := d.look().Text()
	stopped := d.try(edit, 200).Stopped
	has(t, stopped, "nothing matches")
	lacks(t, stopped, "limit")
	same(t, "the rows after a search in vain", d.look().Text(), before)

	show(t, "endless")
	d.look()
	limit, err := d.Seek(t.Context(), time.Now().Add(300*time.Millisecond), func(*observe.Observation) bool { return false })
	has(t, fmt.Sprint(limit, err), "of scrolling<nil>")
	has(t, d.look().Text(), "Person 0 ")
	d.wantLog()
}
