// Package quote makes untrusted text safe to show, to a model or in a terminal.
package quote

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	pretty "github.com/jedib0t/go-pretty/v6/text"
)

// controlToken matches how chat templates' special tokens begin: <|im_start|>, <｜User｜>, </s>, <<SYS>>,
// <start_of_turn>, <think>, [INST], [/TOOL_CALLS], [|user|], [gMASK], ]~b], [e~[.
// "a < b" and "[sic]" do not match.
var controlToken = regexp.MustCompile(`<+[\pL|｜/_]|\[(?:[/|]|g?[A-Z]{2}|e~)|\]~`)

var disarm = strings.NewReplacer("<", "‹", "[", "(", "]", ")")

// Inert returns text on one line, with no control token and no invisible character.
func Inert(text string) string {
	return Defuse(strings.Join(strings.Fields(text), " "))
}

var escape = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Message returns text as one quoted string on one line, which nothing inside it can close, with no
// control token and no invisible character.
func Message(text string) string {
	if isPlain(text) {
		return `"` + text + `"`
	}
	return `"` + escape.Replace(Defuse(text)) + `"`
}

// isPlain is the fast path: it reports whether text needs no escaping.
func isPlain(text string) bool {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '[' || c == ']' {
			return false
		}
	}
	return true
}

// Defuse returns text with no control token, no invisible character and no line break but "\n".
func Defuse(text string) string {
	// Invisible characters go first, or removing one could join the halves of a token.
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\v', r == '\f', r == '\u2028', r == '\u2029', r == '\u0085':
			return '\n'
		case r == '\t':
			return ' '
		case hidden(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	if !strings.ContainsAny(text, "<[]") {
		return text
	}
	return controlToken.ReplaceAllStringFunc(text, disarm.Replace)
}

// Terminal returns text on one line, with every character that a terminal would act on written as an escape.
func Terminal(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteByte(' ')
		case hidden(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Cell returns text for a CSV file, with its lines, so that a spreadsheet does not run it as a formula nor a terminal obey it.
func Cell(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Terminal(line)
	}
	text = strings.Join(lines, "\n")
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text)); strings.ContainsRune("=+-@＝＋－＠", first) {
		return "'" + text
	}
	return text
}

// hidden reports characters that show nothing, except the joiners and selectors that emoji and some scripts need.
func hidden(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return r < ' ' || r == 0x7f
	case r == '\u200c', r == '\u200d', r == '\ufe0e', r == '\ufe0f':
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Clip shortens text to at most limit bytes and an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

const wrapWidth = 100

// Paragraphs makes each line of a text safe for a terminal, wraps it and indents it.
func Paragraphs(indent, content string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(content, "\n") {
		for part := range strings.SplitSeq(pretty.WrapSoft(Terminal(line), wrapWidth-len(indent)), "\n") {
			b.WriteString(strings.TrimRight(indent+part, " ") + "\n")
		}
	}
	return b.String()
}

// JSON is [json.Marshal], but leaves "<" and "&" as they are, for the person or the model that reads it as text.
func JSON(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte{'\n'}), err
}
