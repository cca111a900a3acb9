package page

import "testing"

func TestSameRow(t *testing.T) {
	for _, c := range []struct {
		was, now, rival string
		want            bool
	}{
		{"Quito", "Quito (saved)", "Lima", true},
		{"Quito 3 left", "Quito 2 left", "Lima 9 left", true},
		{"Updated 10:01", "Updated 10:02", "", true},
		{"Quito", "Lima", "Cusco", false},
		{"Item 5", "Item 6", "", false},
		{"Order number 5", "Order number 6", "Order number 7", false},
		{"10:00 to Quito", "11:00 to Quito", "12:00 to Quito", false},
	} {
		if got := sameRow(c.was, c.now, c.rival); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
