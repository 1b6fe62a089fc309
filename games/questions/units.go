package questions

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var (
	// unitWords follow a key's number: a degree sign, words in brackets, a symbol, or up to three words in lower case.
	unitWords = regexp.MustCompile(`^(?:\s*° ?[CF]?|\s*\([\pL ./]{2,}\)|\s+[CFJKLNVWgmsh]|\s*(?:[kcm][mgl]|mL)|(?:\s+\p{Ll}[\p{Ll}/.]+){1,3})(?:\s*\^\{?[23]\}?|[²³])?[\s.$]*$`)
	// notAUnit makes a key a time, an expression or a phrase.
	notAUnit = regexp.MustCompile(`\b(?:[ap]\.?m|pi|[xyzab]{2}|or|and|not|at|to|more|less|fewer|ago|before|after|halves|thirds?|fourths?|quarters?|fifths?|tenths?|` +
		`dozens?|hundred\w*|thousand\w*|\w+illions?|squared|cubed|factorial|north|south|east|west|left|right|up|down|above|below)\b`)
	firstWord = regexp.MustCompile(`^[\s(\x00]*(?:square |cubic |sq\.? )?(° ?[CF]\b|[\pL°]+)`)
)

// measures lists the spellings of each. An answer in one of them does not match a key in another.
var measures = []string{
	"mm millimeter millimetre", "cm centimeter centimetre", "m meter metre", "km kilometer kilometre", "inch inche", "ft foot feet", "yd yard", "mi mile",
	"mg milligram", "g gram", "kg kilogram kilo", "oz ounce", "lb pound", "ml milliliter millilitre", "l liter litre", "gallon", "cent", "dollar",
	"sec second", "min minute", "h hr hour", "day", "week", "month", "year", "° degree °c °f", "radian rad",
}

// keyNumber reads a key that is a number, with any unit after it.
func keyNumber(key string) (value *big.Rat, unit string) {
	if value := wholeNumber(key); value != nil {
		return value, ""
	}
	key = tidy(key)
	at := quantity.FindStringIndex(key)
	if at == nil || at[0] > 0 || !unitWords.MatchString(key[at[1]:]) || notAUnit.MatchString(key[at[1]:]) {
		return nil, ""
	}
	return valueOf(key[:at[1]], ""), key[at[1]:]
}

func areOtherMeasures(a, b string) bool {
	measureOf := func(text string) int {
		found := firstWord.FindStringSubmatch(text)
		if found == nil {
			return -1
		}
		word := strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(found[1], " ", "")), "s")
		return slices.IndexFunc(measures, func(spellings string) bool { return slices.Contains(strings.Fields(spellings), word) })
	}
	i, j := measureOf(a), measureOf(b)
	return i >= 0 && j >= 0 && i != j
}
