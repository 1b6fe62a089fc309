package scenarios

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
)

func startsWith(text []byte, prefix string) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte(prefix))
}

func firstLine(text []byte) []byte {
	first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	return first
}

// firstObject is that of a JSON list or of JSONL. It looks no further, so a file that is cut short is still recognised.
func firstObject(text []byte) gjson.Result {
	switch {
	case startsWith(text, "["):
		return gjson.GetBytes(text, "0")
	case startsWith(text, "{"):
		return gjson.ParseBytes(firstLine(text))
	}
	return gjson.Result{}
}

// firstHas recognises a file by any of some fields of its first object.
func firstHas(fields ...string) func([]byte) bool {
	return func(text []byte) bool {
		first := firstObject(text)
		return slices.ContainsFunc(fields, func(field string) bool { return first.Get(field).Exists() })
	}
}

// splitJSON makes an entry of each element of a list: the document's field of that name, or if the name is empty the document
// itself, which may also be JSONL.
func splitJSON[T any](field string, read func(T) entry) func([]byte) []rawEntry {
	return func(text []byte) (entries []rawEntry) {
		if field == "" && startsWith(text, "{") {
			for _, line := range filledLines(text) {
				entries = append(entries, rawEntry{line.number, func() entry { return read(abort.Must(decodeJSON[T]([]byte(line.text)))) }})
			}
			return entries
		}
		newline := []byte("\n")
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
			line := 1 + bytes.Count(text[:max(0, syntax.Offset-1)], newline)
			const broken = "%d: the JSON is broken at byte %d (%w): correct it, or fetch the file again"
			abort.On(fmt.Errorf(broken, line, syntax.Offset, syntax))
		}
		list := gjson.ParseBytes(text)
		if field != "" {
			list = list.Get(field)
		}
		line, counted := 1, 0
		for _, element := range list.ForEach {
			line, counted = line+bytes.Count(text[counted:element.Index], newline), element.Index
			entries = append(entries, rawEntry{line, func() entry { return read(abort.Must(decodeJSON[T]([]byte(element.Raw)))) }})
		}
		return entries
	}
}

// decodeJSON names a field of the wrong type in the file's words, not in Go's.
func decodeJSON[T any](data []byte) (decoded T, err error) {
	err = json.Unmarshal(data, &decoded)
	switch wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case ok && wrong.Field == "":
		err = fmt.Errorf("it must be a JSON object, not a JSON %s", wrong.Value)
	case ok:
		err = fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
	case err != nil:
		err = fmt.Errorf("the line is not a JSON object (%w)", err)
	}
	return decoded, err
}

func need(field string, given bool) { abort.If(!given, "%q is missing", field) }

// price reads a field of dollars that must be there.
func price(field string, dollars *float64) bargain.Cents {
	need(field, dollars != nil)
	cents, err := bargain.FromDollars(*dollars)
	abort.If(err != nil || cents < 0, "%q is %g, which is no price", field, *dollars)
	return cents
}

func dealAt(field string, dollars *float64) bargain.Deal {
	return bargain.Deal{int64(price(field, dollars))}
}

var emailAddress = regexp.MustCompile(`[\w.+-]+@(?:[\w-]+\.)+[A-Za-z]{2,}`)

// clean trims free text and takes out e-mail addresses.
func clean(text string) string {
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	if !strings.Contains(text, "@") {
		return text
	}
	return emailAddress.ReplaceAllString(text, "(e-mail address)")
}
