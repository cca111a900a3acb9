package demo

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"sync"
)

//go:embed shop.html
var shopHTML string

var shopPage = template.Must(template.New("shop").Parse(shopHTML))

type product struct {
	ID, Department, Name, Blurb, Colour string
	Price                               int
}

var (
	departments = []string{"Garden", "Kitchen", "Workshop"}
	products    = []product{
		{"can", "Garden", "Zinc watering can", "Holds seven litres, with a brass rose.", "#9aa7ad", 28},
		{"trowel", "Garden", "Ash trowel", "Forged in one piece.", "#b98d5a", 14},
		{"red-kettle", "Kitchen", "Red enamel kettle", "Two litres, for any hob.", "#c8503f", 39},
		{"blue-kettle", "Kitchen", "Blue enamel kettle", "Two litres, for any hob.", "#3f6fb5", 39},
		{"mug", "Kitchen", "Blue enamel mug", "Hard to break, and light enough for camping.", "#7fa3d6", 9},
		{"plane", "Workshop", "Block plane", "A low angle for end grain.", "#59626b", 52},
		{"apron", "Workshop", "Canvas apron", "Waxed, with three pockets.", "#77804d", 34},
	}
)

// shop is a small site with one customer.
type shop struct {
	mu     sync.Mutex
	basket []product
}

func (s *shop) contents() []product {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.basket)
}

func (s *shop) handler() http.Handler {
	mux := http.NewServeMux()
	page := func(path, kind, title string, shown ...product) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			_ = shopPage.Execute(w, map[string]any{
				"Kind": kind, "Title": title, "Products": shown, "Departments": departments, "Basket": s.contents(),
			})
		})
	}
	page("/{$}", "front", "Things that last")
	page("/basket", "basket", "Your basket")
	for _, d := range departments {
		page("/"+d, "department", d, slices.DeleteFunc(slices.Clone(products), func(p product) bool { return p.Department != d })...)
	}
	for _, p := range products {
		page("/item/"+p.ID, "product", p.Name, p)
		mux.HandleFunc("POST /basket/"+p.ID, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			s.basket = append(s.basket, p)
			s.mu.Unlock()
			http.Redirect(w, r, "/basket", http.StatusSeeOther)
		})
	}
	return mux
}
