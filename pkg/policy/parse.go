package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jev-mcp/jev-mcp/internal/textkit"
)

const (
	maxChatReplyBytes = 256 << 10
	// maxBraces bounds the search for JSON in prose.
	maxBraces    = 200
	maxTextChars = 2000
)

var (
	// continued and continues tell a whole id from part of a longer word, such
	// as CLICK:e1 in DOUBLE_CLICK:e12. Scripts without spaces end an id.
	continued = regexp.MustCompile(`[\p{Latin}\w][-.]?$`)
	continues = regexp.MustCompile(`^[-.:]?[\p{Latin}\w]`)
	// actionID is the shape of a run's ids, offered or not.
	actionID = regexp.MustCompile(`\b[A-Z][A-Z_]+:[a-z]+\d+(:\d+)?`)
	// cutOff is a reply that ends inside its choice, which may by then spell
	// another option's id.
	cutOff = regexp.MustCompile(`"(choice|id)"\s*:\s*("[^"]*|\d+)$`)
)

// parseChoice reads a chat model's reply to q: {"choice", "probability"}, a
// bare id, or either inside prose. A reply that names no option, or several, is
// an error. Whether the choice was offered is left to [Judge].
func parseChoice(q Question, reply string) (Answer, error) {
	if _, ok := find(q.Options, reply); ok {
		return Answer{Choice: reply}, nil
	}
	reply, err := withoutThinking(reply)
	if err != nil {
		return Answer{}, err
	}
	var offered, others []Answer
	for _, fields := range objectsWith(reply, "choice", "id") {
		a := answerIn(q, fields)
		if _, ok := find(q.Options, a.Choice); ok {
			offered = append(offered, a)
		} else {
			others = append(others, a)
		}
	}
	if len(offered) == 0 && len(others) > 0 {
		return others[0], nil
	}
	if cutOff.MatchString(reply) {
		return Answer{}, errors.New("the model's reply was cut off")
	}
	if len(offered) == 0 {
		for _, id := range idsIn(reply, q.Options) {
			offered = append(offered, Answer{Choice: id})
		}
	}
	offered = slices.CompactFunc(offered, func(a, b Answer) bool { return a.Choice == b.Choice })
	switch len(offered) {
	case 0:
		return Answer{}, fmt.Errorf("%w: the model's reply names no option: %q", errUnknownOption, textkit.Line(reply, 120))
	case 1:
		return offered[0], nil
	}
	return Answer{}, fmt.Errorf("the model's reply names several options, such as %s and %s", offered[0].Choice, offered[1].Choice)
}

// parseText reads a chat model's {"text"}. Blank text comes back empty: the
// model does not know.
func parseText(reply string) (string, error) {
	reply, err := withoutThinking(reply)
	if err != nil {
		return "", err
	}
	objects := objectsWith(reply, "text")
	if len(objects) == 0 {
		return "", errors.New(`the model's reply is not {"text": ...}`)
	}
	return fieldText(objects[len(objects)-1]["text"])
}

func fieldText(v any) (string, error) {
	text := scalar(v)
	if utf8.RuneCountInString(text) > maxTextChars {
		return "", fmt.Errorf("the model wrote more than %d characters for one field", maxTextChars)
	}
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	return text, nil
}

// withoutThinking drops a reasoning model's <think> block, whose opening tag
// some servers leave out.
func withoutThinking(reply string) (string, error) {
	if len(reply) > maxChatReplyBytes {
		return "", fmt.Errorf("the model's reply is longer than %d KiB", maxChatReplyBytes>>10)
	}
	if _, after, found := strings.Cut(reply, "</think>"); found && !json.Valid([]byte(reply)) {
		reply = after
	}
	reply = strings.TrimSpace(reply)
	if reply == "" || strings.HasPrefix(reply, "<think>") {
		return "", errEmptyAnswer
	}
	return reply, nil
}

// objectsWith returns the JSON objects in text that have one of the keys.
func objectsWith(text string, keys ...string) (objects []map[string]any) {
	for range maxBraces {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		dec := json.NewDecoder(strings.NewReader(text[start:]))
		dec.UseNumber()
		var fields map[string]any
		has := func(key string) bool { _, ok := fields[key]; return ok }
		if dec.Decode(&fields) == nil && slices.ContainsFunc(keys, has) {
			objects = append(objects, fields)
			text = text[start+int(dec.InputOffset()):]
		} else {
			text = text[start+1:]
		}
	}
	return objects
}

func answerIn(q Question, fields map[string]any) Answer {
	a := Answer{Choice: cmp.Or(scalar(fields["choice"]), scalar(fields["id"]))}
	if _, ok := find(q.Options, a.Choice); !ok {
		a.Choice = strings.TrimSpace(a.Choice)
	}
	if p, err := strconv.ParseFloat(scalar(fields["probability"]), 64); err == nil {
		a.Probability = chance(p)
	}
	if !strings.HasPrefix(a.Choice, typeText) {
		return a
	}
	if value, ok := find(q.Values, scalar(fields["value"])); ok {
		a.Value = value.ID
	} else if text, _ := fieldText(fields["text"]); text != "" {
		a.Text = &text
	}
	return a
}

// scalar is a JSON string or number as text, and otherwise empty.
func scalar(v any) string {
	if n, ok := v.(json.Number); ok {
		return n.String()
	}
	s, _ := v.(string)
	return s
}

// idsIn returns the ids that prose names, and any made-up action id beside them.
func idsIn(prose string, options []Option) (ids []string) {
	longestFirst := slices.SortedStableFunc(slices.Values(options), func(a, b Option) int { return len(b.ID) - len(a.ID) })
	for _, o := range longestFirst {
		if o.ID == "" {
			continue
		}
		parts := strings.Split(prose, o.ID)
		var rest strings.Builder
		at, named := 0, false
		for _, part := range parts[:len(parts)-1] {
			rest.WriteString(part)
			at += len(part)
			end := at + len(o.ID)
			const near = 2 * utf8.UTFMax
			if continued.MatchString(prose[max(0, at-near):at]) || continues.MatchString(prose[end:min(len(prose), end+near)]) {
				rest.WriteString(o.ID)
			} else {
				named = true
				rest.WriteByte(' ')
			}
			at = end
		}
		if named {
			ids = append(ids, o.ID)
			prose = rest.String() + parts[len(parts)-1]
		}
	}
	if invented := actionID.FindString(prose); invented != "" {
		ids = append(ids, invented)
	}
	return ids
}
