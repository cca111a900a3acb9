package match

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// filler lists the words of an instruction that say nothing about its object.
// They count only where they make up a whole name, as in a button "Go".
var filler = strings.Fields(`a about an and are as at be by can click do find for from go how i in into is it its
	me my navigate of on open or page please press that the then this to until what when which with you your`)

// The weights of a match that is less than a word of the name itself.
const (
	stemWeight    = 0.6
	placeWeight   = 0.8
	contextWeight = 0.5
	fillerWeight  = 0.1
	stemLength    = 5
)

// Ranker scores texts by the words that they share with a query. Rare words
// count most, and so do names that the query holds in full.
type Ranker struct {
	query  string
	terms  map[string]int
	stems  map[string]int
	filler []bool
	count  []int // per term, the entries that hold it
	hits   []hit
	docs   []doc
	buf    []byte
}

type hit struct {
	term   int
	weight float64
}

type doc struct {
	firstHit int
	// covered is the share of the name's words that the query has.
	covered float64
	// quoted reports that the query holds the name as it stands.
	quoted bool
}

// NewRanker returns a Ranker with no entries.
func NewRanker(query string) *Ranker {
	r := &Ranker{query: Fold(query), terms: map[string]int{}, stems: map[string]int{}}
	r.words(query, func(word []byte) {
		if _, known := r.terms[string(word)]; known {
			return
		}
		isFiller := slices.Contains(filler, string(word))
		r.terms[string(word)] = len(r.filler)
		if !isFiller {
			r.stems[string(stem(word))] = len(r.filler)
		}
		r.filler = append(r.filler, isFiller)
	})
	r.count = make([]int, len(r.filler))
	return r
}

// words calls visit with each word of s, in lower case and without accents.
// Unspaced scripts give each character and each pair of neighbours.
func (r *Ranker) words(s string, visit func(word []byte)) {
	word, previous := r.buf[:0], rune(0)
	flush := func() {
		if len(word) > 0 {
			visit(word)
			word = word[:0]
		}
	}
	for _, c := range composed(s) {
		if unspaced(c) {
			flush()
			if previous != 0 {
				word = utf8.AppendRune(utf8.AppendRune(word, previous), c)
				flush()
			}
			word, previous = utf8.AppendRune(word, c), c
			flush()
			continue
		}
		previous = 0
		if !isWord(c) {
			flush()
			continue
		}
		if c >= 0xc0 {
			if parts := norm.NFD.PropertiesString(string(c)).Decomposition(); parts != nil {
				c, _ = utf8.DecodeRune(parts)
			}
		}
		word = utf8.AppendRune(word, lower(c))
	}
	flush()
	r.buf = word
}

// stem keeps a word's beginning, which in most languages outlasts inflection.
// Numbers stay whole.
func stem(word []byte) []byte {
	if last := word[len(word)-1]; '0' <= last && last <= '9' {
		return word
	} else if last == 's' && len(word) > 3 {
		word = word[:len(word)-1]
	}
	end := 0
	for n := 0; n < stemLength && end < len(word); n++ {
		_, size := utf8.DecodeRune(word[end:])
		end += size
	}
	return word[:end]
}

// Add starts a new entry with its name.
func (r *Ranker) Add(name string) {
	r.docs = append(r.docs, doc{firstHit: len(r.hits)})
	if matched, total := r.scan(name, 1); matched > 0 {
		d := &r.docs[len(r.docs)-1]
		d.covered = float64(matched) / float64(total)
		d.quoted = matched == total && indexWords(r.query, Fold(name), 0) >= 0
	}
}

// AddPlace gives the newest entry the words that tell it from its like.
func (r *Ranker) AddPlace(text string) { r.scan(text, placeWeight) }

// AddContext gives the newest entry text that stands around it.
func (r *Ranker) AddContext(text string) { r.scan(text, contextWeight) }

func (r *Ranker) scan(text string, weight float64) (matched, total int) {
	first := r.docs[len(r.docs)-1].firstHit
	r.words(text, func(word []byte) {
		total++
		h := hit{weight: weight}
		var found bool
		if h.term, found = r.terms[string(word)]; !found {
			if h.term, found = r.stems[string(stem(word))]; !found {
				return
			}
			h.weight *= stemWeight
		}
		matched++
		for i := first; i < len(r.hits); i++ {
			if r.hits[i].term == h.term {
				r.hits[i].weight = max(r.hits[i].weight, h.weight)
				return
			}
		}
		r.hits = append(r.hits, h)
		r.count[h.term]++
	})
	return matched, total
}

// Scores returns a score for each entry, in the order added. Zero is no match.
func (r *Ranker) Scores() []float64 {
	rarity := make([]float64, len(r.count))
	for term, n := range r.count {
		if rarity[term] = math.Log(1 + float64(len(r.docs))/float64(max(n, 1))); r.filler[term] {
			rarity[term] *= fillerWeight
		}
	}
	scores := make([]float64, len(r.docs))
	end := len(r.hits)
	for i, d := range slices.Backward(r.docs) {
		sum, telling := 0.0, d.quoted
		for _, h := range r.hits[d.firstHit:end] {
			sum += h.weight * rarity[h.term]
			telling = telling || !r.filler[h.term]
		}
		if end = d.firstHit; telling {
			if scores[i] = sum * (1 + d.covered); d.quoted {
				scores[i] *= 1.5
			}
		}
	}
	return scores
}

// Complete reports whether entry i has every word of the query that tells anything.
func (r *Ranker) Complete(i int) bool {
	end := len(r.hits)
	if i+1 < len(r.docs) {
		end = r.docs[i+1].firstHit
	}
	hits := r.hits[r.docs[i].firstHit:end]
	for term, isFiller := range r.filler {
		if !isFiller && !slices.ContainsFunc(hits, func(h hit) bool { return h.term == term }) {
			return false
		}
	}
	return true
}

// Best returns the indexes of the positive scores, highest first and otherwise in order.
func Best(scores []float64) []int {
	var best []int
	for i, s := range scores {
		if s > 0 {
			best = append(best, i)
		}
	}
	slices.SortFunc(best, func(a, b int) int {
		switch {
		case scores[a] > scores[b]:
			return -1
		case scores[a] < scores[b]:
			return 1
		}
		return a - b
	})
	return best
}
