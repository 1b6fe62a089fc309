package questions

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	fraction = regexp.MustCompile(`\\[dt]?frac(?:\{\s*(-?\d+)\s*\}|(\d))(?:\{\s*(\d+)\s*\}|(\d))`)
	spelling = strings.NewReplacer("{,}", ",", `\,`, "", `\!`, "", "\u202f", "", "\u2009", "",
		`\$`, "$", "€", "$", "£", "$", "**", "\x00",
		`\%`, "%", `^{\circ}`, "°", `^\circ`, "°", `\approx`, "=", "≈", "=",
		"negative ", "-", "Negative ", "-", "½", " 1/2", " and a half", " 1/2", `\quad`, " ", `\ `, " ", `\(`, " ", `\)`, " ", `\[`, " ", `\]`, " ")
	mixed        = regexp.MustCompile(`(\d)(\\[dt]?frac)`)
	spacedDigits = regexp.MustCompile(`^-?\$?\d{1,3}(?: \d{3})+(?:\.\d*)?$`)
	// spacedMeasure matches the number of "1 500 kg", and what follows it up to the unit's first letter.
	spacedMeasure = regexp.MustCompile(`(\b\d{1,3}(?: \d{3})+)(?:\.\d+)?[ \x00$]+\pL`)
	// lookAlikes are the dashes that stand for a minus, and the spaces that do not break.
	lookAlikes  = strings.NewReplacer("−", "-", "–", "-", "\u2010", "-", "\u2011", "-", "\u2012", "-", "﹣", "-", "－", "-", "\u00a0", " ", "\u2007", " ")
	unbrokenGap = regexp.MustCompile(`\b\d{1,3}(?:[\x{a0}\x{2007}]\d{3})+\b`)

	// quantity has the groups: sign (twice), the two parts of a mixed number, figure, divisor, exponent (twice),
	// and a word or a "k" for a power of ten.
	quantity = regexp.MustCompile(`(-?)\$?(-?)(?:(\d+) +(\d+/\d+)\b|((?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?|\.\d+)(?:/(\d+))?)` +
		`(?:[eE]([-+]?\d{1,2})\b|\s*(?:\\times|\\cdot|×|x)\s*10\^\{?(-?\d{1,2})\}?|\s+((?i:thousand|million|billion|trillion))\b|([kK])\b)?`)
	powers = map[string]int{"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "k": 3}

	// A number with one of these before or after it is part of an expression, a range or a time, or is denied.
	partBefore = regexp.MustCompile(`(?:\\[a-z]+[\s{]*|[{^√+×/]\s*|[\d)]\s*[*-]\s*|\d:|(?:\bnot|\bthan|[<>≤≥])[\s\x00]*|\w\(|(?:^|\s)—)$`)
	partAfter  = regexp.MustCompile(`^(?:[xyzni]\b|[²³]|\s*(?:pi\b|\\[a-z]|[π√^{]|[-+*×·]\s*\$?[\d(\\.]|/\s*[\d(\\])|:\d)`)
	// hedge matches what stands between two numbers that are both offered as the answer.
	hedge = regexp.MustCompile(`^(?:[\s,;\x00]*|.*\bor\b.*|\s*(?:and|to)\s*)$`)
	// aside matches what follows an answer to explain it.
	aside       = regexp.MustCompile(`(\d[^(=]*?)(?:\s\([^)]*\)\W*$|,? (?:since|because|where)\b.*)`)
	alternative = regexp.MustCompile(`=.*\d.*\bor\b.*=`)
)

func tidy(text string) string {
	text = lookAlikes.Replace(unbrokenGap.ReplaceAllStringFunc(text, func(digits string) string { return strings.Join(strings.Fields(digits), "") }))
	text = strings.TrimSpace(spelling.Replace(textCommand.ReplaceAllString(text, " $1")))
	if spacedDigits.MatchString(text) {
		return strings.ReplaceAll(text, " ", "")
	}
	// The space keeps the 1 of 1\frac{1}{2} apart.
	return fraction.ReplaceAllString(mixed.ReplaceAllString(text, "$1 $2"), "$1$2/$3$4")
}

// ungrouped closes the spaces within each number that has a word after it.
func ungrouped(text string) string {
	return spacedMeasure.ReplaceAllStringFunc(text, func(measure string) string {
		digits := spacedMeasure.FindStringSubmatch(measure)[1]
		return strings.ReplaceAll(digits, " ", "") + measure[len(digits):]
	})
}

func decimal(text string) *big.Rat {
	const longest = 100 // digits
	if len(text) > longest {
		return nil
	}
	value, _ := new(big.Rat).SetString(strings.ReplaceAll(text, ",", ""))
	return value
}

// valueOf reads a [quantity]. A word such as "million" counts unless the question asks in those.
func valueOf(text, question string) *big.Rat {
	m := quantity.FindStringSubmatch(text)
	whole, top, bottom := m[3], m[5], m[6]
	if whole != "" {
		top, bottom, _ = strings.Cut(m[4], "/")
	}
	// Apart, since a fraction's parts would be read as octal after a leading 0.
	value, divisor, added := decimal(top), decimal("1"), decimal("0"+whole+".0")
	if bottom != "" {
		divisor = decimal(bottom)
	}
	if value == nil || added == nil || divisor == nil || divisor.Sign() == 0 {
		return nil
	}
	power, _ := strconv.Atoi(m[7] + m[8]) // 0 without one
	word := strings.ToLower(m[9] + m[10])
	if word != "" && !strings.Contains(question, "in "+word) && !strings.Contains(question, "many "+word) {
		power = powers[word]
	}
	value.Mul(value.Add(value.Quo(value, divisor), added), decimal("1e"+strconv.Itoa(power)))
	if m[1]+m[2] != "" {
		value.Neg(value)
	}
	return value
}

// wholeNumber reads text that is a number and nothing else, but for a currency or a percent sign.
func wholeNumber(text string) *big.Rat {
	text = strings.TrimSpace(strings.TrimRight(tidy(text), "%$"))
	if text == "" || quantity.FindString(text) != text {
		return nil
	}
	return valueOf(text, "")
}

// numberIn reads what follows an answer's last "=": the number that a marked answer starts with, or else the one in
// bold, the one sum of money, or the last.
func (q *question) numberIn(answer string, isMarked bool) *big.Rat {
	answer = tidy(answer)
	_, unit := keyNumber(q.Answer)
	if unit != "" { // only the key's unit tells "4 250 ml" from "4 250 ml cups"
		answer = ungrouped(answer)
	}
	answer = aside.ReplaceAllString(answer, "$1")
	if alternative.MatchString(answer) {
		return nil
	}
	answer = answer[strings.LastIndexByte(answer, '=')+1:]
	found := quantity.FindAllStringIndex(answer, -1)
	if found == nil {
		return nil
	}
	only := func(is func(start, end int) bool) int {
		matches := func(at []int) bool { return is(at[0], at[1]) }
		if i := slices.IndexFunc(found, matches); i >= 0 && !slices.ContainsFunc(found[i+1:], matches) {
			return i
		}
		return -1
	}
	i := only(func(start, _ int) bool { return strings.Count(answer[:start], "\x00")%2 == 1 })
	if isMarked && !strings.ContainsFunc(answer[:found[0][0]], unicode.IsLetter) {
		i = 0
	}
	if i < 0 && isMarked {
		i = only(func(start, end int) bool { return strings.Contains(answer[start:end], "$") })
	}
	if i < 0 {
		i = len(found) - 1
	}
	start, end := found[i][0], found[i][1]
	attached := start > 0 && (unicode.IsLetter(rune(answer[start-1])) || strings.ContainsAny(answer[start-1:start], "0123456789)"))
	if answer[start] == '-' && attached {
		start++ // a hyphen or a difference, and no sign
	}
	hedgesWithNext := func(j int) bool {
		return hedge.MatchString(answer[found[j][1]:found[j+1][0]]) || isRange(answer, found[j], found[j+1])
	}
	if partBefore.MatchString(answer[:start]) || partAfter.MatchString(answer[end:]) ||
		i > 0 && hedgesWithNext(i-1) || i+1 < len(found) && hedgesWithNext(i) {
		return nil
	}
	if unit != "" && !agreesWith(unit, answer[start:end], answer[end:]) {
		return nil
	}
	return valueOf(answer[start:end], strings.ToLower(q.Question))
}
