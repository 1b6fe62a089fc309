package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games/questions"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
)

func (c columns) formats() []format {
	return []format{
		{`questions, as JSONL or a JSON list with "question" and "answer"; --columns names others`, "", c.isJSON, splitJSON("", c.readObject)},
		{"questions, as CSV with those columns", "", c.isTable, c.splitTable},
	}
}

func (c columns) isJSON(text []byte) bool {
	var keys []string
	for key := range firstObject(text).ForEach {
		keys = append(keys, key.Str)
	}
	return c.finds("question", keys)
}

// A cell is a member of a JSON object, or a table's cell that is not empty.
type cell struct {
	name  string
	value gjson.Result
}

// A questionRow is what the cells of one question hold.
type questionRow struct {
	text                   map[string]string // by field
	choices, labels, wrong []string
	answerIsNumber         bool // in JSON
	ignored                []string
}

func (c columns) readObject(object json.RawMessage) entry {
	abort.If(!startsWith(object, "{"), "it must be a JSON object")
	var header []string
	var cells []cell
	for key, value := range gjson.ParseBytes(object).ForEach {
		if header = append(header, key.Str); value.Type != gjson.Null {
			cells = append(cells, cell{key.Str, value})
		}
	}
	return c.readCells(header, cells).entry()
}

func (c columns) readCells(header []string, cells []cell) *questionRow {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		abort.If(names.Index(name, header) < 0, "it has no column %q, only %s", name, strings.Join(header, ", "))
	}
	r, spare := &questionRow{text: map[string]string{}}, c.spareAnswer(header)
	hasChoiceA := names.Index("a", header) >= 0 || names.Index("optiona", header) >= 0 || names.Index("choicea", header) >= 0
	for _, cell := range cells {
		field, folded := c.fieldOf(cell.name), names.Fold(cell.name)
		letter := choiceColumn.FindStringSubmatch(folded)
		switch {
		case field == "ignore":
		case field != "":
			r.set(field, cell)
		case cell.name == spare && folded == "solution":
			r.set("solution", cell)
		case cell.name == spare && spare != "":
			r.set("answer", cell)
		case letter != nil && !c.gives("choices") && cell.value.Type != gjson.JSON && (letter[1] < "c" || r.choices != nil || hasChoiceA):
			abort.If(letter[1] != string(rune('a'+len(r.choices))), "it has a choice %s, and none before that", strings.ToUpper(letter[1]))
			r.choices = append(r.choices, asWritten(cell))
		case wrongColumn.MatchString(folded) && names.Fold(spare) == "correctanswer":
			r.wrong = append(r.wrong, strings.TrimSpace(asWritten(cell)))
		case cell.name != "":
			r.ignored = append(r.ignored, cell.name)
		}
	}
	return r
}

func (r *questionRow) set(field string, given cell) {
	switch stem := given.value.Get("stem"); {
	case field == "choices":
		r.addChoices(given)
	case field == "question" && stem.Exists(): // as ARC's authors write it
		r.set(field, cell{"stem", stem})
		r.addChoices(cell{"choices", given.value.Get("choices")})
	case field == "body" && given.value.Type == gjson.JSON:
		r.ignored = append(r.ignored, given.name)
	case field == "body":
		r.text[field] = strings.TrimSpace(r.text[field] + "\n" + asWritten(given))
	default:
		earlier, twice := r.text[field]
		r.text[field], r.answerIsNumber = asWritten(given), r.answerIsNumber || field == "answer" && given.value.Type == gjson.Number
		abort.If(twice && strings.TrimSpace(earlier) != strings.TrimSpace(r.text[field]),
			"two of its columns give the %s, and differ: name the one to use, as in --columns %[1]s=%s", field, given.name)
	}
}

// addChoices takes a list of texts, a list of objects with a text and a label, or an object with a list of each.
func (r *questionRow) addChoices(given cell) {
	texts, labels := given.value, given.value.Get("label")
	if texts.IsObject() {
		texts = texts.Get("text")
	} else if texts.Get("0.text").Exists() {
		texts, labels = texts.Get("#.text"), texts.Get("#.label")
	}
	abort.If(!texts.IsArray(), "%q must be a list", given.name)
	for _, text := range texts.Array() {
		abort.If(text.Type == gjson.JSON, "each choice must be text or a number")
		r.choices = append(r.choices, asWritten(cell{value: text}))
	}
	for _, label := range labels.Array() {
		r.labels = append(r.labels, label.String())
	}
}

// asWritten keeps all of a number's digits.
func asWritten(c cell) string {
	abort.If(c.value.Type == gjson.JSON, "%q must be text or a number", c.name)
	if c.value.Type == gjson.Number {
		return c.value.Raw
	}
	return c.value.String()
}

// sheetError is what a spreadsheet saves for a formula that failed, such as #N/A or #DIV/0!, in any language.
var sheetError = regexp.MustCompile(`^(?:#[¡¿]?[\p{Lu}_/0]{3,}[!?]|#N/?[ADV]|#{3,}|Err:\d+)$`)

const errNoValue = `the %s is %s, which stands for a missing value: fill it in, or if it is meant, add a column kind that says "text"`

func (r *questionRow) entry() entry {
	_, asks := r.text["question"]
	need("question", asks)
	need("answer", r.text["answer"]+r.text["solution"] != "")
	fields := map[string]any{}
	for field, text := range r.text {
		abort.If(sheetError.MatchString(strings.TrimSpace(text)) && field != "category" && names.Fold(r.text["kind"]) != "text", errNoValue, field, text)
		fields[field] = text
	}
	if body := r.text["body"]; !strings.Contains(r.text["question"], body) {
		fields["question"] = body + "\n" + strings.TrimSpace(r.text["question"])
	}
	if position := r.position(); position >= 0 {
		fields["answer"] = string(rune('A' + position))
	}
	fields["choices"] = r.choices
	abort.If(!utf8.ValidString(fmt.Sprint(fields)), `it is not UTF-8: save the file again as UTF-8, which Excel calls "CSV UTF-8"`)
	data, _ := json.Marshal(fields) // strings
	return entry{game: questions.Game, scenario: abort.Must(questions.Game.Load(data)), ignored: r.ignored}
}

// position is that of the right choice, or -1 if the answer says which by its letter or its text.
func (r *questionRow) position() int {
	answer := strings.TrimSpace(r.text["answer"])
	switch {
	case r.wrong != nil: // as in GPQA, whose right answer always comes first
		slices.Sort(r.wrong) // so that the order of the columns changes nothing
		r.choices = append([]string{answer}, slices.DeleteFunc(r.wrong, func(wrong string) bool { return wrong == answer })...)
		r.choices = draw.Sample(draw.Rand(draw.Seed(strings.Fields(r.text["question"]))), r.choices, len(r.choices))
		return slices.Index(r.choices, answer)
	case r.labels != nil:
		abort.If(!slices.Contains(r.labels, answer), "the answer %q is none of the choices' labels", answer)
		return slices.Index(r.labels, answer)
	case r.answerIsNumber && r.choices != nil: // as in MMLU
		number := gjson.Parse(answer)
		abort.If(number.Num != float64(number.Int()) || number.Num < 0 || int(number.Int()) >= len(r.choices),
			"with choices, a number as the answer counts them from 0, and %s is none of the %d: for a choice's text, quote it", answer, len(r.choices))
		return int(number.Int())
	}
	return -1
}
