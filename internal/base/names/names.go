// Package names matches what a user typed against the valid names, and suggests the nearest.
package names

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Fold normalises a name for comparison. It lowers the case and drops spaces, "-" and "_", but keeps the
// "-" of "-5" or "1-2".
func Fold(name string) string {
	if isFolded(name) {
		return name
	}
	name = strings.ToLower(name)
	folded := make([]byte, 0, 32)
	for i, r := range name {
		isSign := r == '-' && i+1 < len(name) && name[i+1]-'0' <= 9 && (i == 0 || name[i-1]-'a' > 'z'-'a')
		if isSign || !strings.ContainsRune(" \t\n\r\u00a0-_", r) {
			folded = utf8.AppendRune(folded, r)
		}
	}
	return string(folded)
}

func isFolded(name string) bool {
	for _, c := range []byte(name) {
		if c < 'a' || c > 'z' {
			return false
		}
	}
	return true
}

// Index returns the position of the valid name that name stands for, or -1.
func Index(name string, valid []string) int {
	for i, v := range valid {
		if v == name {
			return i
		}
	}
	folded := Fold(name)
	for i, v := range valid {
		if Fold(v) == folded {
			return i
		}
	}
	return -1
}

// Match returns the valid name that name stands for. kind says what is named, as in "game".
func Match(kind, name string, valid []string) (string, error) {
	if i := Index(name, valid); i >= 0 {
		return valid[i], nil
	}
	return "", Unknown(kind, name, valid)
}

// Unknown is the error for a name that is not valid: it suggests the nearest and lists the rest.
func Unknown(kind, name string, valid []string) error {
	choices := strings.Join(valid, ", ")
	if nearest, ok := Nearest(name, valid); ok {
		return fmt.Errorf("unknown %s %q: did you mean %q? (choose from %s)", kind, name, nearest, choices)
	}
	return fmt.Errorf("unknown %s %q: choose from %s", kind, name, choices)
}

// Nearest returns the valid name most like name, unless none is like it at all.
func Nearest(name string, valid []string) (nearest string, ok bool) {
	name = Fold(name)
	best := len(name)/2 + 2
	for _, v := range valid {
		distance := levenshtein.ComputeDistance(name, Fold(v))
		if len(name) > 2 && (strings.HasPrefix(Fold(v), name) || strings.HasPrefix(name, Fold(v))) {
			distance = min(distance, 2)
		}
		if distance < best {
			best, nearest, ok = distance, v, true
		}
	}
	return nearest, ok
}

// Count gives "1 episode" or "2 episodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Singular is [Fold] without a last "s", so that "hat" names the issue "hats".
func Singular(name string) string { return strings.TrimSuffix(Fold(name), "s") }
