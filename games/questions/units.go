package questions

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var (
	// keyUnit follows a key's number: a degree sign, words in brackets, a symbol, or one word in lower case, which may be squared or a rate.
	keyUnit = regexp.MustCompile(`^(?:\s*° ?[CF]?|\s+\([\pL ./-]+\)|(?:\s+(?:[CFKLgmsh]|[kMGm]?(?:Hz|Pa|[JNVW]))|\s*(?:[kcm][mgl]|mL)|` +
		`\s+(?:square |cubic )?\p{Ll}{2,})(?:(?:/| per )\p{Ll}+)?(?:\s*\^\{?[23]\}?|[²³])?)[\s.$]*$`)
	// notAUnit makes a key a time, an expression or a phrase.
	notAUnit = regexp.MustCompile(`^\s*(?:[ap]m|pi|theta|alpha|beta|[xyzab]{2}|more|less|fewer|halves|thirds?|fourths?|quarters?|fifths?|tenths?|` +
		`dozens?|hundred\w*|thousand\w*|\w+illions?|squared|cubed|factorial|north|south|east|west|left|right|up|down)\b`)

	sameUnit   = strings.NewReplacer("²", "^2", "³", "^3", "{", "", "}", "", " per ", "/", "mph", "mi/h", "celsius", "c", "fahrenheit", "f", "%", "percent")
	firstUnit  = regexp.MustCompile(`^[\s(\x00]*(square |sq\.? |cubic )?(?:(°|degrees?) ?([cf]\b)?|(\pL+))(?:/(\pL+))?\s*(\^[23])?`)
	unitThenTo = regexp.MustCompile(`^[\s\x00]*[^\s,;]+\s+(?:to|-)[\s\x00]*$`)
	// closesMath follows a number whose dollar sign only opened TeX, as in $35^\circ$.
	closesMath = regexp.MustCompile(`^[^$,(]*\$(?:[^\d.]|\.?$|\.\D)`)
	powerOf    = map[string]string{"square": "^2", "sq": "^2", "cubic": "^3"}
)

// measures lists the spellings of each, in the singular.
var measures = []string{
	"mm millimeter millimetre", "cm centimeter centimetre", "m meter metre", "km kilometer kilometre", "inch inche in", "ft foot feet", "yd yard",
	"mi mile", "mg milligram", "g gram", "kg kilogram kilo", "oz ounce", "lb pound", "ml milliliter millilitre", "l liter litre", "gallon",
	"cent", "dollar", "percent", "s sec second", "min minute", "h hr hour", "day", "week", "month", "year", "rad radian", "j joule", "n newton",
	"v volt", "w watt", "hz hertz", "k kelvin",
}

// keyNumber reads a key that is a number, with any unit after it.
func keyNumber(key string) (value *big.Rat, unit string) {
	if value := wholeNumber(key); value != nil {
		return value, ""
	}
	key = ungrouped(tidy(key))
	at := quantity.FindStringIndex(key)
	if at == nil || at[0] > 0 || !keyUnit.MatchString(key[at[1]:]) || notAUnit.MatchString(key[at[1]:]) {
		return nil, ""
	}
	return valueOf(key[:at[1]], ""), strings.TrimSpace(key[at[1]:])
}

// unitIn gives one spelling to the word that starts a text, and says whether it is a measure.
func unitIn(text string) (unit string, isMeasure bool) {
	spell := func(word string) string {
		if len(word) > 2 {
			word = strings.TrimSuffix(word, "s")
		}
		if i := slices.IndexFunc(measures, func(all string) bool { return slices.Contains(strings.Fields(all), word) }); i >= 0 {
			word, isMeasure = strings.Fields(measures[i])[0], true
		}
		return word
	}
	switch m := firstUnit.FindStringSubmatch(sameUnit.Replace(strings.ToLower(text))); {
	case m == nil:
		return "", false
	case m[2] != "":
		return "°" + m[3], true
	default:
		unit = strings.TrimSuffix(spell(m[4])+"/"+spell(m[5]), "/") + powerOf[strings.Trim(m[1], " .")] + m[6]
		return unit, isMeasure
	}
}

// agreesWith reports whether an answer's number, and what follows it, can be in a key's unit. The unit may be left out.
func agreesWith(keysUnit, number, rest string) bool {
	if strings.Contains(number, "$") && !closesMath.MatchString(rest) {
		rest = "dollar " + rest
	}
	want, wantsMeasure := unitIn(keysUnit)
	given, givesMeasure := unitIn(rest)
	for _, at := range quantity.FindAllStringIndex(rest, -1) {
		if _, adds := unitIn(rest[at[1]:]); adds && wantsMeasure && len(strings.Fields(strings.ReplaceAll(rest[:at[0]], " and ", " "))) == 1 {
			return false // as in 3 hours 30 minutes
		}
	}
	switch {
	case given == "" || given == want || min(given, want) == "°" && strings.HasPrefix(max(given, want), "°"):
		return true
	case keysUnit[0] == '(': // which only describes the number
		return !wantsMeasure || !givesMeasure
	}
	return !wantsMeasure && len(want) > 2 && strings.Contains(strings.ToLower(rest), want)
}

// isRange reports whether two quantities, at these places in a text, are the ends of one such as "5 kg to 6 kg".
func isRange(text string, low, high []int) bool {
	first, _ := unitIn(text[low[1]:])
	second, _ := unitIn(text[high[1]:])
	return first != "" && first == second && unitThenTo.MatchString(text[low[1]:high[0]])
}
