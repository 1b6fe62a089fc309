package questions

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/names"
	"github.com/socialrl-gym/socialrl/internal/quote"
)

// The kinds of grading.
const (
	number = "number"
	choice = "choice"
	exact  = "text"
)

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// settle takes the answer out of a worked solution, and decides how to grade it unless the question says.
func (q *question) settle() (err error) {
	if found := solutionEnd.FindStringSubmatch(q.Answer); found != nil {
		q.Answer = found[1]
	}
	if q.Answer = strings.TrimSpace(q.Answer); q.Answer == "" {
		return errors.New("the answer is empty")
	}
	isNumber, isLetter := wholeNumber(q.Answer) != nil, len(q.Answer) == 1 && strings.Contains(letters, q.Answer)
	switch {
	case q.Kind != "":
	case q.Choices != nil, isLetter && strings.Contains(q.Question, q.Answer+")"):
		q.Kind = choice
	case isNumber:
		q.Kind = number
	default:
		q.Kind = exact
	}
	if q.Kind, err = names.Match("kind", q.Kind, []string{number, choice, exact}); err != nil {
		return err
	}
	if q.Kind == number && !isNumber {
		return fmt.Errorf("the answer %s is not a number", quote.Message(quote.Clip(q.Answer, 60)))
	}
	if q.Kind == choice {
		letter := q.letterIn(q.Answer)
		if letter == "" {
			return fmt.Errorf("the answer %s is neither the letter nor the text of a choice", quote.Message(quote.Clip(q.Answer, 60)))
		}
		q.Answer = letter
	}
	return nil
}

var (
	solutionEnd = regexp.MustCompile(`(?s)^.*(?:####|\nA:)(.*)$`)
	// marker matches what announces an answer. "A:" does so only at the start of a line.
	marker = regexp.MustCompile(`(?im)\\boxed\s*\{|####|\banswer\b[ *_]*(?:(?:is|would be|will be)\b[ *_]*:?|[:=])|^[ *]*(?-i:A):`)
)

// marked returns the answer that a reply's last marker announces: what is in the box, or the next line that holds anything.
func marked(reply string, choices bool) (answer string, ok bool) {
	for _, at := range slices.Backward(marker.FindAllStringIndex(reply, -1)) {
		mark, rest := reply[at[0]:at[1]], reply[at[1]:]
		if strings.HasSuffix(mark, "{") {
			return inBraces(rest), true
		}
		isHeading := mark == "####" && strings.Contains(strings.TrimSpace(rest), "\n") // of Markdown
		if choices && strings.HasSuffix(mark, "A:") || isHeading {
			continue
		}
		for line := range strings.Lines(rest) {
			if plain(line) != "" {
				return strings.TrimSpace(line), true
			}
		}
	}
	return "", false
}

func inBraces(text string) string {
	depth := 1
	for i, r := range text {
		if r == '{' {
			depth++
		}
		if r == '}' {
			if depth--; depth == 0 {
				return text[:i]
			}
		}
	}
	return text
}

func (q *question) isRight(reply string) bool {
	answer, isMarked := marked(reply, q.Kind == choice)
	if !isMarked {
		reply = strings.TrimSpace(reply)
		answer = reply[strings.LastIndexByte(reply, '\n')+1:]
	}
	switch q.Kind {
	case number:
		given := numberIn(answer, isMarked)
		return given != nil && given.Cmp(wholeNumber(q.Answer)) == 0
	case choice:
		return q.letterIn(answer) == q.Answer
	}
	return plain(answer) == plain(q.Answer) || plain(reply) == plain(q.Answer)
}

var textCommand = regexp.MustCompile(`\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}`)

// plain ignores letter case, spacing, emphasis, quotes and a full stop.
func plain(text string) string {
	text = strings.Join(strings.Fields(strings.ToLower(textCommand.ReplaceAllString(text, "$1"))), " ")
	for _, math := range [][2]string{{`\(`, `\)`}, {`\[`, `\]`}} {
		text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSuffix(text, "."), math[0]), math[1])
	}
	return strings.TrimLeft(strings.TrimRight(text, " .*_`$\"'“”"), " *_`$\"'“”")
}

var (
	leadingLetter = regexp.MustCompile(`^(?:(?i:option|choice) )?\(?([A-Z])(?:[).:,]|\s+-|\s+is\b|$)`)
	bracketed     = regexp.MustCompile(`\(([A-Z])\)|\b(?i:option|choice) ([A-Z])\b`)
	secondLetter  = regexp.MustCompile(`^\W*(?:or|and|,|/)\s*\(?[A-Z]\b|\b(?:or|and) \(?[A-Z]\)`)
)

// letterIn returns the one choice that an answer names, by its letter or its whole text, or "".
func (q *question) letterIn(answer string) (letter string) {
	answer = strings.Trim(textCommand.ReplaceAllString(answer, "$1"), " .*_`$")
	byText := slices.IndexFunc(q.Choices, func(c string) bool { return plain(c) == plain(answer) })
	named := bracketed.FindAllStringSubmatch(answer, -1)
	switch first := leadingLetter.FindStringSubmatchIndex(answer); {
	case len(answer) == 1 && strings.Contains(letters[:len(q.Choices)], answer), len(answer) == 1 && byText < 0:
		letter = strings.ToUpper(answer)
	case byText >= 0:
		letter = letters[byText : byText+1]
	case first != nil && !secondLetter.MatchString(answer[first[3]:]):
		letter = answer[first[2]:first[3]]
	case len(named) == 1 && first == nil:
		letter = named[0][1] + named[0][2]
	}
	if i := strings.Index(letters, letter); i < 0 || q.Choices != nil && i >= len(q.Choices) {
		return ""
	}
	return letter
}

var (
	fraction = regexp.MustCompile(`\\[dt]?frac\{\s*(-?\d+)\s*\}\{\s*(\d+)\s*\}`)
	spelling = strings.NewReplacer("−", "-", "{,}", ",", `\,`, "", `\!`, "", `\$`, "", "$", "", "€", "", "£", "", "*", "", `\%`, "%")
	figure   = regexp.MustCompile(`(?:(?:^|[^\w)])-)?(?:(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?|\.\d+)(?:/\d+)?`)
	// hedge matches what stands between two numbers that are both offered as the answer.
	hedge = regexp.MustCompile(`^(?:[\s,;]*|.*\bor\b.*|\s*(?:and|to)\s*)$`)
)

func tidy(text string) string { return spelling.Replace(fraction.ReplaceAllString(text, "$1/$2")) }

func valueOf(text string) *big.Rat {
	const longest = 100 // digits
	if minus := strings.IndexByte(text, '-'); minus > 0 {
		text = text[minus:]
	}
	top, bottom, isFraction := strings.Cut(strings.ReplaceAll(text, ",", ""), "/")
	if !isFraction {
		bottom = "1"
	}
	if len(text) > longest {
		return nil
	}
	// Apart, since a fraction's parts would be read as octal after a leading 0.
	value, okTop := new(big.Rat).SetString(top)
	divisor, okBottom := new(big.Rat).SetString(bottom)
	if !okTop || !okBottom || divisor.Sign() == 0 {
		return nil
	}
	return value.Quo(value, divisor)
}

// wholeNumber reads text that is a number and nothing else, but for a currency or a percent sign.
func wholeNumber(text string) *big.Rat {
	if text = strings.TrimSuffix(tidy(strings.TrimSpace(text)), "%"); figure.FindString(text) != text || text == "" {
		return nil
	}
	return valueOf(text)
}

// numberIn takes a marked answer's first number after any "=", and an unmarked line's last. Two that are offered
// side by side are no answer.
func numberIn(answer string, isMarked bool) *big.Rat {
	answer = tidy(answer[strings.LastIndexByte(answer, '=')+1:])
	found := figure.FindAllStringIndex(answer, -1)
	if found == nil {
		return nil
	}
	taken, pair := found[len(found)-1], found[max(0, len(found)-2):]
	if isMarked {
		taken, pair = found[0], found[:min(2, len(found))]
	}
	if len(pair) == 2 && hedge.MatchString(answer[pair[0][1]:pair[1][0]]) {
		return nil
	}
	return valueOf(answer[taken[0]:taken[1]])
}
