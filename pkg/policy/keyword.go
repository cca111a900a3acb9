package policy

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// KeywordModel is the model that Keyword reports.
const KeywordModel = "keyword-overlap-1"

// Keyword is a Chooser with no model: the option that shares the most words
// with the goal wins. It is a fixture for demos and tests, and never says done.
type Keyword struct{}

// Choose scores each option's Name: a point for each word of three or more
// characters that it shares with the goal, and two if the goal holds all of it.
// If none scores, it asks for more options or gives up.
func (Keyword) Choose(_ context.Context, q Question) (Answer, error) {
	a := Answer{Provider: "keyword", Model: KeywordModel, Choice: Blocked}
	if q.freeStanding() {
		if !slices.ContainsFunc(q.Options, func(o Option) bool { return o.Name != "" }) {
			return a, errors.New("no options")
		}
		a.Choice = ReservedStuck
	} else if _, ok := find(q.Options, More); ok {
		a.Choice = More
	}
	goal := strings.ToLower(q.Goal)
	wanted := words(goal)
	var bestScore, bestOverlap int
	for _, o := range q.Options {
		text := strings.Trim(strings.ToLower(o.Name), `'" `)
		overlap := 0
		for word := range words(text) {
			if wanted[word] {
				overlap++
			}
		}
		score := overlap
		if text != "" && strings.Contains(goal, text) {
			score += 2
		}
		if score > bestScore || score == bestScore && overlap > bestOverlap {
			a.Choice, bestScore, bestOverlap = o.ID, score, overlap
		}
	}
	confidence := math.Min(99, float64(50+10*bestScore+5*bestOverlap)) / 100
	a.Confidence, a.Probability = &confidence, &confidence
	if bestScore > 0 {
		a.Probabilities = map[string]float64{a.Choice: confidence}
	}
	return a, nil
}

func words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if utf8.RuneCountInString(word) >= 3 {
			set[word] = true
		}
	}
	return set
}
