package scenarios

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// usualColumns maps the names that datasets use to a question's fields.
var usualColumns = map[string]string{
	"question": "question", "problem": "question", "body": "body", "context": "body", "passage": "body",
	"answer": "answer", "groundtruth": "answer", "target": "answer",
	"choices": "choices", "options": "choices", "kind": "kind", "category": "category", "subject": "category",
}

// spareAnswers give the answer where no usual column does, the first for choice. A "solution" is a worked one.
var spareAnswers = []string{"answerkey", "correctanswer", "finalanswer", "solution"}

var (
	choiceColumn = regexp.MustCompile(`^(?:option|choice)?([a-j])$`)
	wrongColumn  = regexp.MustCompile(`^(?:incorrectanswer|distractor)\d$`)
)

// columns maps the folded names that a user gave to the fields that they hold. A field that has one takes no other.
type columns map[string]string

// parseColumns reads names that are each FIELD=COLUMN.
func parseColumns(given []string) columns {
	c := columns{}
	for _, pair := range given {
		field, name, _ := strings.Cut(pair, "=")
		abort.If(names.Fold(name) == "", "the column %s must be FIELD=NAME, as in answer=Result", quote.Message(pair))
		c[names.Fold(name)] = abort.Must(names.Match("field", field, []string{"question", "body", "answer", "choices", "kind", "category", "ignore"}))
	}
	return c
}

func (c columns) gives(field string) bool {
	return slices.Contains(slices.Collect(maps.Values(c)), field)
}

func (c columns) fieldOf(name string) string {
	if field := c[names.Fold(name)]; field != "" {
		return field
	}
	if field := usualColumns[names.Fold(name)]; !c.gives(field) {
		return field
	}
	return ""
}

// spareAnswer returns the name that stands in for the answer's, if one must.
func (c columns) spareAnswer(header []string) string {
	if c.gives("answer") || slices.ContainsFunc(header, func(name string) bool { return c.fieldOf(name) == "answer" }) {
		return ""
	}
	for _, spare := range spareAnswers {
		if i := names.Index(spare, header); i >= 0 && c[spare] == "" {
			return header[i]
		}
	}
	return ""
}

func (c columns) finds(field string, header []string) bool {
	return field == "answer" && c.spareAnswer(header) != "" || slices.ContainsFunc(header, func(name string) bool { return c.fieldOf(name) == field })
}

// A questionTally tells a user how a file was read.
type questionTally struct {
	kinds   map[string]int
	ignored []string
}

func (t *questionTally) add(e entry) {
	if t.kinds == nil {
		t.kinds = map[string]int{}
	}
	t.kinds[gjson.GetBytes(abort.Must(e.scenario.MarshalJSON()), "kind").Str]++
	for _, name := range e.ignored {
		if !slices.Contains(t.ignored, name) {
			t.ignored = append(t.ignored, name)
		}
	}
}

func (t *questionTally) String() string {
	text := fmt.Sprintf("of its keys, %d are graded as a number, %d as a choice and %d as exact text", t.kinds["number"], t.kinds["choice"], t.kinds["text"])
	if t.ignored != nil {
		text += fmt.Sprintf(". These columns are ignored: %s. If a question needs one, name it, as in --columns body=NAME",
			quote.Clip(strings.Join(t.ignored, ", "), 300))
	}
	return text
}
