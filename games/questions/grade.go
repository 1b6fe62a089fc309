package questions

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// The kinds of grading.
const (
	number = "number"
	choice = "choice"
	exact  = "text"
)

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// chooseGrading takes the answer out of a worked solution, and decides how to grade it unless the question says.
func (q *question) chooseGrading() (err error) {
	if found := solutionEnd.FindStringSubmatch(q.Answer); found != nil {
		q.Answer = found[1]
	}
	q.Answer = strings.TrimSpace(q.Answer)
	if q.Answer == "" {
		return errors.New("the answer is empty")
	}
	value, _ := keyNumber(q.Answer)
	isNumber, letter := value != nil, loneLetter.FindStringSubmatch(q.Answer)
	switch {
	case q.Kind != "":
	case q.Choices != nil, letter != nil && (strings.Contains(q.Question, letter[1]+")") || strings.Index(letters, letter[1]) < len(q.options())):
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
		if upper := strings.ToUpper(q.Answer); len(upper) == 1 && upper != letter && strings.Contains(letters[:len(q.Choices)], upper) {
			return fmt.Errorf("the answer %s is the letter of one choice and the text of another: write %s or %s", q.Answer, upper, letter)
		}
		q.Answer = letter
	}
	return nil
}

var (
	solutionEnd = regexp.MustCompile(`(?s)^.*(?:####|\nA:)(.*)$`)
	loneLetter  = regexp.MustCompile(`^\(?([A-Z])[).]?$`)
	optionMark  = regexp.MustCompile(`(?:^|\s)[(\[]?([A-Z])[).:\]]\s|(?:^|\n)\(?([A-Za-z])[).]`)
)

// options are the choices, or else those that the question's own text lists from A on.
func (q *question) options() (texts []string) {
	if q.Choices != nil {
		return q.Choices
	}
	from := 0
	for _, at := range optionMark.FindAllStringSubmatchIndex(q.Question, -1) {
		switch letter := q.Question[max(at[2], at[4])] &^ ('a' - 'A'); {
		case letter == 'A': // an earlier one ended a sentence
			texts = []string{""}
		case len(texts) > 0 && int(letter-'A') == len(texts):
			texts = append(texts[:len(texts)-1], strings.Trim(q.Question[from:at[0]], " \n,;"), "")
		default:
			continue
		}
		from = at[1]
	}
	if len(texts) < 2 {
		return nil
	}
	return append(texts[:len(texts)-1], firstLine(q.Question[from:]))
}

// namingKind is the kind that goes into the id. Keys that were once graded as text keep their ids, so that runs on them resume.
func (q *question) namingKind() string {
	if q.Kind == number && (wholeNumber(q.Answer) == nil || strings.ContainsAny(q.Answer, "\u00a0\u2007\u2010\u2011\u2012﹣－")) ||
		q.Kind == choice && q.Choices == nil && !strings.Contains(q.Question, q.Answer+")") && q.options() != nil {
		return exact
	}
	return q.Kind
}

// lastBox returns the answer that a worked solution ends in, as MATH writes it. A solution of one word is its own answer.
func lastBox(solution string) (string, error) {
	if found := boxStart.FindAllStringSubmatchIndex(solution, -1); found != nil {
		at := found[len(found)-1]
		if at[2] >= 0 {
			return solution[at[2]:at[3]], nil
		}
		return inBraces(solution[at[1]:]), nil
	}
	if solutionEnd.MatchString(solution) || len(strings.Fields(solution)) == 1 {
		return solution, nil
	}
	return "", errors.New(`it has no answer, and its solution has no \boxed{} or ####`)
}

var boxStart = regexp.MustCompile(`\\(?:boxed|fbox)(?:\s*\{| ([^\s$]+))`)

func (q *question) isRight(reply string) bool {
	answer, isMarked := q.answerIn(reply)
	switch q.Kind {
	case number:
		given := q.numberIn(answer, isMarked)
		key, _ := keyNumber(q.Answer)
		return given != nil && given.Cmp(key) == 0
	case choice:
		return q.letterIn(answer) == q.Answer
	}
	if key := plain(q.Answer); key != "" {
		// Where the key itself ends in such a sign, as n! and A* do, it is no punctuation.
		sign := q.Answer[len(strings.TrimRight(q.Answer, "!'*")):]
		return plain(answer) == key && strings.Contains(answer, sign) || plain(reply) == key && strings.Contains(reply, sign)
	}
	return answer == q.Answer
}

var (
	textCommand = regexp.MustCompile(`\\(?:text|textbf|mbox|mathrm|mathbf)\{([^{}]*)\}`)
	sameMath    = strings.NewReplacer(`\dfrac`, `\frac`, `\tfrac`, `\frac`, `\left(`, "(", `\right)`, ")",
		`\left[`, "[", `\right]`, "]", `^{\circ}`, `^\circ`, `\(`, "", `\)`, "", `\[`, "", `\]`, "")
	spacedSign = regexp.MustCompile(` ?([^\pL\pN ]) ?`)
)

// plain ignores letter case, spaces beside signs, emphasis, quotes and closing punctuation.
func plain(text string) string {
	text = strings.Join(strings.Fields(strings.ToLower(sameMath.Replace(textCommand.ReplaceAllString(lookAlikes.Replace(text), "$1")))), " ")
	return strings.TrimLeft(strings.TrimRight(spacedSign.ReplaceAllString(text, "$1"), " .!*_`$\"'“”"), " *_`$\"'“”")
}

var (
	decoration    = strings.NewReplacer("*", "", "`", "", "$", "", `"`, "", `\(`, "", `\)`, "", "[", "(", "]", ")")
	leadingLetter = regexp.MustCompile(`^(?:(?i:option|choice) )?\(?(?:([A-Z])(?:[).:,]|\s|$)|([a-z])(?:[).]|$))`)
	// article is what follows "A" or "I" when that is a word.
	article  = regexp.MustCompile(`^[AI] \pL`)
	reasoned = regexp.MustCompile(`^. (?:is|because)\b`)
	denial   = regexp.MustCompile(`^is (?:wrong|incorrect|not|false)\b`)
	// secondLetter is what follows the first letter of an answer that hedges: "B, C", "B or C", "B) 4 C) 5" or "(B) 4 (C) 5".
	secondLetter = regexp.MustCompile(`^\W*(?:and\W+)?[A-Z](?:[,.)]|$| (?:and|&))` + `|^[^.]*\s[A-Z]\)` + `|^[^.(]*[^.(\s]\s\([A-Z]\) [^(]*$`)
	aroundOr     = regexp.MustCompile(`^([^.]*?)\bor\b([^.]*)`)
	anyLetter    = regexp.MustCompile(`(?:^|[^\pL'’])[A-HJ-Zb-h](?:[^\pL'’]|$)|\ba\W*$|\b(?:option|choice|others?|else|first|second|third|fourth|last|next|previous)\b`)
	namedLetter  = regexp.MustCompile(`(not )?(?:\(([A-Z])\)|\b(?i:option|choice|it is|it's) ([A-Z])\b)`)
)

// letterIn returns the one choice that an answer names, by its letter or its whole text, or "".
func (q *question) letterIn(answer string) (letter string) {
	bare := strings.Trim(decoration.Replace(textCommand.ReplaceAllString(answer, "$1")), " ._")
	switch byText, named := q.choiceCalled(answer), namedLetter.FindAllStringSubmatch(bare, -1); {
	case len(bare) == 1 && strings.Contains(letters[:len(q.options())], bare):
		letter = bare
	case byText != "":
		letter = byText
	case leadingLetter.MatchString(bare) && !q.startsWithArticle(bare):
		letter = q.letterBefore(bare)
	case len(named) == 1 && named[0][1] == "":
		letter = named[0][2] + named[0][3]
	}
	if q.Choices != nil && strings.Index(letters, letter) >= len(q.Choices) {
		return ""
	}
	return letter
}

func (q *question) startsWithArticle(answer string) bool {
	return article.MatchString(answer) && !reasoned.MatchString(answer) && q.choiceCalled(answer[2:]) != answer[:1]
}

// choiceCalled returns the letter of the choice with a text. Letter case counts only where it tells two apart.
func (q *question) choiceCalled(text string) string {
	options := q.options()
	i := slices.Index(options, strings.Trim(text, " .*"))
	if same := func(choice string) bool { return plain(choice) == plain(text) }; i < 0 && plain(text) != "" {
		i = slices.IndexFunc(options, same)
		if slices.ContainsFunc(options[i+1:], same) {
			return ""
		}
	}
	if i < 0 {
		return ""
	}
	return letters[i : i+1]
}

// letterBefore returns the letter that starts an answer, unless the rest takes it back or adds another.
func (q *question) letterBefore(answer string) string {
	found := leadingLetter.FindStringSubmatch(answer)
	letter, rest := strings.ToUpper(found[1]+found[2]), answer[len(found[0]):]
	rest, _, _ = strings.Cut(rest, ", not ")
	if called := cmp.Or(q.choiceCalled(rest), q.choiceCalled(strings.Trim(rest, " -–—()"))); called != "" {
		if called != letter {
			return ""
		}
		return letter
	}
	if denial.MatchString(strings.TrimSpace(rest)) || secondLetter.MatchString(rest) || q.offersAnother(letter, rest) {
		return ""
	}
	return letter
}

// offersAnother tells "B) elm or ash" from "B) elm, whether young or old", by what follows a letter.
func (q *question) offersAnother(letter, rest string) bool {
	found, options := aroundOr.FindStringSubmatch(rest), q.options()
	if found == nil {
		return false
	}
	own, reason, _ := strings.Cut(found[1], ",")
	if q.choiceCalled(own) != letter || strings.TrimSpace(reason) == "" || anyLetter.MatchString(found[2]) {
		return true
	}
	isOwn, said := strings.Fields(plain(own)), plain(reason+" "+found[2])
	return slices.ContainsFunc(strings.Fields(plain(strings.Join(options, " "))), func(word string) bool {
		return !slices.Contains(isOwn, word) && strings.Contains(said, word)
	})
}
