package session

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxPresses is how many keys a slider is moved by at most.
	maxPresses = 1000
	// pageSteps is how many of its steps a slider must have to go for the page keys to be tried.
	pageSteps = 20
	// maxSegment is how many characters a segment of a date holds at most.
	maxSegment = 6
)

// slide moves an ARIA slider or spin button toward a value: one step to learn its size,
// then by pages while it is far, and then by steps.
func (a *act) slide(ctx context.Context, text string) error {
	want, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	now, err := a.sliderValue(ctx)
	var step, page float64
	for presses := 0; err == nil && presses < maxPresses; presses++ {
		left := math.Abs(want - now)
		if left <= step/2 {
			break
		}
		far := step > 0 && left > pageSteps*step && page >= 0 && left > page/2
		kind, way := "Arrow", "Down"
		if far {
			kind = "Page"
		}
		if want > now {
			way = "Up"
		}
		was := now
		now, err = a.nudge(ctx, kind+way, was)
		moved := math.Abs(now - was)
		switch {
		case far && moved == 0:
			page = -1 // It has no such keys.
		case far:
			page = moved
		case math.Abs(want-now) >= left:
			return err
		default:
			step = moved
		}
	}
	return err
}

// nudge presses a key on a slider, and returns its value once that has had time to change.
func (a *act) nudge(ctx context.Context, key string, was float64) (float64, error) {
	if err := a.hit(ctx, key); err != nil {
		return was, err
	}
	now, err := a.sliderValue(ctx)
	if err != nil || now != was {
		return now, err
	}
	if _, err := a.tab.call(ctx, a.doc, "awaitCaret"); err != nil {
		return was, err
	}
	return a.sliderValue(ctx)
}

func (a *act) sliderValue(ctx context.Context) (float64, error) {
	r, err := a.tab.call(ctx, a.doc, "readBack")
	value, _ := strconv.ParseFloat(r.Value, 64)
	return value, err
}

// fillSegments types each part of a date or a time into its own segment.
func (a *act) fillSegments(ctx context.Context, parts []string) error {
	for i, part := range parts {
		_, err := a.tab.call(ctx, a.doc, "enterSegment", i)
		switch {
		case err != nil:
		case part == "":
			err = a.pressUntilHeld(ctx, i, slices.Repeat([]string{"Backspace"}, maxSegment))
		case strings.ContainsAny(part, "0123456789"):
			err = a.typeKeys(ctx, part, true)
		default:
			// A name, such as PM, is whole as soon as its letters tell it from the others.
			err = a.pressUntilHeld(ctx, i, strings.Split(part, ""))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pressUntilHeld presses keys in turn until a segment holds its part.
func (a *act) pressUntilHeld(ctx context.Context, segment int, keys []string) error {
	for _, key := range keys {
		held, err := a.tab.call(ctx, a.doc, "checkSegment", segment)
		switch {
		case err != nil || held.Same:
			return err
		case key == "Backspace":
			err = a.hitAndWait(ctx, key)
		default:
			err = a.typeKeys(ctx, key, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
