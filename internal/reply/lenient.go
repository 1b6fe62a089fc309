package reply

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxDepth bounds the nesting of a reply; a move needs two levels.
const maxDepth = 32

// A repairer rewrites JSON as models write it into strict JSON. It takes trailing commas, comments, raw
// line breaks in strings, single and curly quotes, bare keys, Python's constants and a "$" before a
// number. It never completes what was cut off.
type repairer struct {
	text string
	pos  int
	out  []byte
}

// repairObject reads the object at the start of text, and says how many bytes it took.
func repairObject(text string) (strict string, length int, ok bool) {
	r := repairer{text: text, out: make([]byte, 0, min(len(text), 256))}
	ok = r.value(0)
	return string(r.out), r.pos, ok
}

func (r *repairer) rest() string { return r.text[r.pos:] }

// take skips space and comments, then the token if it comes next.
func (r *repairer) take(token byte) bool {
	for {
		rest := r.rest()
		switch {
		case rest == "":
			return false
		case rest[0] == token:
			r.pos++
			return true
		case rest[0] == ' ', rest[0] == '\n', rest[0] == '\t', rest[0] == '\r':
			rest = rest[1:]
		case strings.HasPrefix(rest, "\u00a0"):
			rest = rest[len("\u00a0"):]
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "#"):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest, "*/")
		default:
			return false
		}
		r.pos = len(r.text) - len(rest)
	}
}

func (r *repairer) value(depth int) bool {
	switch {
	case depth > maxDepth:
		return false
	case r.take('{'):
		return r.list('{', '}', func() bool { return r.key() && r.value(depth+1) })
	case r.take('['):
		return r.list('[', ']', func() bool { return r.value(depth + 1) })
	case r.closingQuote() != 0:
		return r.quoted()
	}
	r.take('$')
	word := r.word()
	switch strings.ToLower(word) {
	case "null", "none":
		word = "null"
	case "true", "false":
		word = strings.ToLower(word)
	}
	r.out = append(r.out, word...)
	return gjson.Valid(word)
}

func (r *repairer) list(open, end byte, item func() bool) bool {
	r.out = append(r.out, open)
	for first := true; !r.take(end); first = false {
		if !first {
			if !r.take(',') {
				return false
			}
			if r.take(end) {
				break
			}
			r.out = append(r.out, ',')
		}
		if !item() {
			return false
		}
	}
	r.out = append(r.out, end)
	return true
}

func (r *repairer) key() bool {
	if r.closingQuote() != 0 {
		if !r.quoted() {
			return false
		}
	} else {
		// A key that starts with a digit is the tail of a number such as 1,200.
		word := r.word()
		if word == "" || word[0] <= '9' {
			return false
		}
		r.out = append(append(append(r.out, '"'), word...), '"')
	}
	r.out = append(r.out, ':')
	return r.take(':')
}

func (r *repairer) word() string {
	rest := r.rest()
	n := strings.IndexFunc(rest, func(c rune) bool {
		inWord := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '+' || c == '-' || c == '.'
		return !inWord
	})
	if n < 0 {
		n = len(rest)
	}
	r.pos += n
	return rest[:n]
}

// closingQuote returns what ends the string that starts here, or 0 if none does.
func (r *repairer) closingQuote() rune {
	switch c, _ := utf8.DecodeRuneInString(r.rest()); c {
	case '"', '\'':
		return c
	case '“':
		return '”'
	}
	return 0
}

func (r *repairer) quoted() bool {
	closing := r.closingQuote()
	r.pos += utf8.RuneLen(closing) // as long as the opening one
	r.out = append(r.out, '"')
	for r.pos < len(r.text) {
		if plain := plainStart(r.rest()); plain != "" {
			r.out, r.pos = append(r.out, plain...), r.pos+len(plain)
			continue
		}
		c, size := utf8.DecodeRuneInString(r.rest())
		r.pos += size
		switch {
		case c == closing:
			r.out = append(r.out, '"')
			return true
		case c == '\\':
			r.escape()
		case c == '"' || c < ' ':
			r.out = fmt.Appendf(r.out, `\u%04x`, c)
		default:
			r.out = utf8.AppendRune(r.out, c)
		}
	}
	return false
}

// plainStart returns the text before any quote, escape or unusual character.
func plainStart(text string) string {
	for i := range len(text) {
		if c := text[i]; c != ' ' && (c <= '\'' || c >= utf8.RuneSelf || c == '\\') {
			return text[:i]
		}
	}
	return text
}

// escape copies what follows a backslash. A needless one, as in \$ or \', is dropped.
func (r *repairer) escape() {
	rest := r.rest()
	switch {
	case rest == "":
	case strings.IndexByte(`"\/bfnrt`, rest[0]) >= 0:
		r.out = append(r.out, '\\', rest[0])
		r.pos++
	case len(rest) >= 5 && rest[0] == 'u' && strings.Trim(rest[1:5], "0123456789abcdefABCDEF") == "":
		r.out = append(append(r.out, '\\'), rest[:5]...)
		r.pos += 5
	case rest[0] == '\'' || rest[0] == '$':
		r.out = append(r.out, rest[0])
		r.pos++
	default:
		r.out = append(r.out, `\\`...)
	}
}
