package phrase

import "testing"

func TestList(t *testing.T) {
	l := Sections("# note\r\n[a]\r\npay, place order\r\nréserv*, 削除\r\n[b]\r\nother")["a"]
	for text, want := range map[string][4]bool{ // In, Starts, Ends, Covers
		"PAY!":           {true, true, true, true},
		"Pay now":        {true, true, false, false},
		"Prepay":         {},
		"Payment":        {},
		"To place-order": {true, false, true, false},
		"Reservez ici":   {true, true, false, false},
		"写真を削除":          {true, false, true, false},
		"other note":     {},
		"":               {},
	} {
		s := Of(text)
		if got := [4]bool{l.In(s), l.Starts(s), l.Ends(s), l.Covers(s)}; got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestRemoveTakesWholeWords(t *testing.T) {
	got := Parse("réserv*, *konto, all, 削除").Remove(Of("Réservez all all tall Sparkonto 写真を削除"))
	if want := Of("tall 写真を"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
