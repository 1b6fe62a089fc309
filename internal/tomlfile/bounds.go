package tomlfile

import (
	"bytes"
	"fmt"
	"regexp"
)

const (
	maxSize = 16 << 20
	// maxDepth bounds brackets and dotted keys, on which the decoder spends a stack frame or quadratic time.
	maxDepth = 32
)

// structure matches strings and comments, so that their content is passed over, and the signs that nest or end a key.
var structure = regexp.MustCompile(`(?s)"""(?:[^\\]|\\.)*?"""|` + "'''.*?'''" + `|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*|[\[\]{}.,=\n]`)

func checkBounds(path string, text []byte) error {
	if len(text) > maxSize {
		return fmt.Errorf("%s is over the limit of %d MB for a TOML file: check that it is the file you meant", path, maxSize>>20)
	}
	for at, depth, dots := 0, 0, 0; ; {
		found := structure.FindIndex(text[at:])
		if found == nil {
			return nil
		}
		switch text[at+found[0]] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '.':
			dots++
		case ',', '=', '\n':
			dots = 0
		}
		if at += found[1]; max(depth, dots) > maxDepth {
			return fmt.Errorf("%s:%d: it nests deeper than the limit of %d: check the brackets and the dots", path, 1+bytes.Count(text[:at], []byte("\n")), maxDepth)
		}
	}
}
