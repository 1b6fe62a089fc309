package bargain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// Parse reads terms as this seat wrote them. They must settle every issue.
func (s *Side) Parse(terms json.RawMessage) (Deal, error) {
	deal, err := s.parseSome(terms)
	if err != nil {
		return nil, err
	}
	for i, value := range deal {
		if value == unsettled {
			return nil, fmt.Errorf("an offer needs %q in \"terms\": %s", s.Issues[i].Name, s.Issues[i].allowed())
		}
	}
	return deal, nil
}

// unsettled stands in a deal for an issue that the terms left out.
const unsettled = math.MinInt64

// maxEcho bounds, in bytes, how much of a seat's own text a refusal repeats.
const maxEcho = 40

// parseCanonical reads whole numbers and options just as [Side.Terms] writes them, which is how every agent but a model does.
func (s *Side) parseCanonical(terms []byte, deal Deal) bool {
	for i := range s.Issues {
		is, start := &s.Issues[i], len(`{"":`)+len(s.Issues[i].Name)
		if is.unit() > 0 || len(terms) <= start || terms[0] != "{,"[min(i, 1)] || terms[1] != '"' ||
			string(terms[2:start-2]) != is.Name || string(terms[start-2:start]) != `":` {
			return false
		}
		value, length := is.parseCanonical(terms[start:])
		if length == 0 || value < is.Min || value > is.Max {
			return false
		}
		deal[i], terms = is.forSeat(value, s.Seat), terms[start+length:]
	}
	return string(terms) == "}"
}

func (is *Issue) parseCanonical(text []byte) (value int64, length int) {
	if is.Kind == Choice {
		option, _, closed := bytes.Cut(text[1:], []byte(`"`))
		if text[0] != '"' || !closed || bytes.IndexByte(option, '\\') >= 0 {
			return 0, 0
		}
		return int64(slices.Index(is.Options, string(option))), len(option) + len(`""`)
	}
	for ; length < min(len(text), 15) && text[length]-'0' <= 9; length++ {
		value = 10*value + int64(text[length]-'0')
	}
	if text[0] == '0' && length > 1 {
		return 0, 0
	}
	return value, length
}

func (s *Side) parseSome(terms json.RawMessage) (Deal, error) {
	deal := make(Deal, len(s.Issues))
	if s.parseCanonical(terms, deal) {
		return deal, nil
	}
	for i := range deal {
		deal[i] = unsettled
	}
	object := gjson.ParseBytes(terms)
	valid := len(terms) == 0 || gjson.ValidBytes(terms) // gjson reads what it can of broken JSON
	if valid && object.Type == gjson.Null {
		return deal, nil
	}
	if !valid || !object.IsObject() {
		return nil, errors.New(`"terms" must be a JSON object`)
	}
	for key, value := range object.ForEach {
		if value.Type == gjson.Null {
			continue
		}
		i := s.issueNamed(key.Str)
		if i < 0 {
			return nil, fmt.Errorf("there is no term %s: the terms are %s",
				quote.Message(quote.Clip(key.Str, maxEcho)), strings.Join(s.issueNames(), ", "))
		}
		is := &s.Issues[i]
		if is.Kind != Choice && dottedThousands.MatchString(value.Raw) {
			return nil, fmt.Errorf("%q could be read as a decimal or as thousands: write it with no separator, and at most two decimals", is.Name)
		}
		v, ok := is.parse(value)
		if !ok {
			return nil, fmt.Errorf("%q must be %s", is.Name, is.allowed())
		}
		v = is.forSeat(v, s.Seat)
		if deal[i] != unsettled && deal[i] != v {
			return nil, fmt.Errorf("%q is given twice, with different values", is.Name)
		}
		deal[i] = v
	}
	return deal, nil
}

func (s *Side) issueNamed(name string) int {
	if i := slices.IndexFunc(s.Issues, func(is Issue) bool { return is.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(s.Issues, func(is Issue) bool { return names.Singular(is.Name) == names.Singular(name) })
}

func (s *Side) issueNames() []string {
	list := make([]string, len(s.Issues))
	for i, is := range s.Issues {
		list[i] = is.Name
	}
	return list
}

func (is *Issue) parse(value gjson.Result) (int64, bool) {
	if is.Kind == Choice {
		option := names.Index(value.String(), is.Options)
		if option < 0 {
			option = names.Index(clockTime(value.String()), is.Options)
		}
		return int64(option), option >= 0
	}
	number, ok := numberIn(value)
	if is.unit() > 0 {
		number = math.Round(number*100) / float64(is.unit())
	}
	return int64(number), ok && number == math.Trunc(number) && number >= float64(is.Min) && number <= float64(is.Max)
}

// dottedThousands matches JSON such as "1.600", which is 1600 in much of the world. A JSON number counts only with a
// last digit of 0, which no program would write.
var dottedThousands = regexp.MustCompile(`^(?:"[^\d.]*[1-9]\d{0,2}\.\d{3}\D*"|[1-9]\d{0,2}\.\d\d0)$`)

// writtenNumber takes commas only between thousands: "5,50" could be either of two amounts.
var writtenNumber = regexp.MustCompile(`(?i)^\s*(?:usd|us\$|\$)?\s*((?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?)\s*(?:usd|dollars?|\$)?\s*$`)

func numberIn(value gjson.Result) (float64, bool) {
	if value.Type == gjson.Number {
		return value.Num, true
	}
	match := writtenNumber.FindStringSubmatch(value.Str)
	if match == nil {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
	return number, err == nil
}

var writtenTime = regexp.MustCompile(`(?i)^\s*(\d{1,2})(?:[:.](\d\d)(?::00)?)?\s*(?:([ap])\.?m\.?)?(?:\s*[-–]\s*(\d{1,2}):00)?\s*$`)

// clockTime spells "9", "9:00", "9 am" and "09:00-10:00" as "09:00". It returns other text unchanged.
func clockTime(text string) string {
	match := writtenTime.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	hour, _ := strconv.Atoi(match[1])
	minute, _ := strconv.Atoi(match[2])
	switch half := strings.ToLower(match[3]); {
	case half == "p" && hour < 12:
		hour += 12
	case half == "a" && hour >= 12:
		return text
	}
	if until, err := strconv.Atoi(match[4]); err == nil && until != hour+1 {
		return text
	}
	return fmt.Sprintf("%02d:%02d", hour, minute)
}
