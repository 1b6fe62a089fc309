package scenarios

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

func (c columns) isTable(text []byte) bool {
	_, header := c.tableOf(text)
	return header != nil
}

// tableOf finds the separator and the header, which may stand below a title, and returns a reader of the rest.
func (c columns) tableOf(text []byte) (rest *csv.Reader, header []string) {
	const titleRows = 10
	if !bytes.Contains(text, []byte("\n")) { // as Excel for the Mac once saved
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	for _, separator := range ",;\t" {
		rest = csv.NewReader(bytes.NewReader(text))
		rest.Comma, rest.FieldsPerRecord, rest.LazyQuotes = separator, -1, true
		for range titleRows {
			header, _ = rest.Read()
			if c.finds("question", header) && c.finds("answer", header) {
				rest.LazyQuotes = false // or one stray quote would swallow the rows after it
				return rest, header
			}
		}
	}
	return nil, nil
}

func (c columns) splitTable(text []byte) (entries []rawEntry) {
	table, header := c.tableOf(text)
	for {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			return entries
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			abort.On(fmt.Errorf("%d: %w; put the cell in quotes, and double those within it", syntax.StartLine, syntax.Err))
		}
		if line, _ := table.FieldPos(0); strings.TrimSpace(strings.Join(row, "")) != "" {
			entries = append(entries, rawEntry{line, func() entry { return c.readRow(header, row, table.Comma) }})
		}
	}
}

var (
	// decimalNumber splits a cell that is one number, with any currency, exponent or percent sign, at its last comma or point.
	decimalNumber = regexp.MustCompile(`^([-−$€£ ]*)(\d[\d.,\p{Zs}]*)([,.])(\d+)((?:[eE][-+]?\d+)?\p{Zs}*[%$€£]?|\p{Zs}+[\pL°(][\pL()/]*)$`)
	grouped       = regexp.MustCompile(`^[1-9]\d{0,2}(?:[.\p{Zs}]\d{3})*$`)
	nonDigit      = regexp.MustCompile(`\D`)
)

// withPoint rewrites an answer's decimal comma, and refuses one that might be something else.
func withPoint(cell string, separator rune) string {
	found := decimalNumber.FindStringSubmatch(cell)
	if found == nil {
		return cell
	}
	sign, whole, mark, decimals, unit := found[1], found[2], found[3], found[4], found[5]
	maybeThousands := len(decimals) == 3 && len(whole) <= 3 && whole[0] != '0'
	abort.If(maybeThousands && (separator == ';' || separator == '\t' && mark == ","),
		"the answer %s could be a decimal or thousands: write it without the separator, or with one more 0", cell)
	if mark == "." || strings.Contains(whole, ",") || maybeThousands || nonDigit.MatchString(whole) && !grouped.MatchString(whole) {
		return cell
	}
	abort.If(separator == ',', `the answer %s could be a decimal or a list: write it with a point, or add a column kind that says "text"`,
		cell)
	return sign + nonDigit.ReplaceAllString(whole, "") + "." + decimals + unit
}

// readRow takes choices from the columns A, B, C and so on, or from one cell.
func (c columns) readRow(header, row []string, separator rune) entry {
	var cells []cell
	for i, text := range row {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		abort.If(i >= len(header) || strings.TrimSpace(header[i]) == "" && i > 0,
			"it has more cells than the header has names, so a cell with %q in it needs quotes", separator)
		cells = append(cells, cell{header[i], gjson.Result{Type: gjson.String, Str: text}})
		if c.fieldOf(header[i]) == "choices" {
			cells[len(cells)-1].value = listIn(text)
		}
	}
	r := c.readCells(header, cells)
	inOneCell := slices.ContainsFunc(cells, func(c cell) bool { return c.value.Type == gjson.JSON })
	if position, err := strconv.Atoi(r.text["answer"]); inOneCell && r.labels == nil && err == nil && position < len(r.choices) {
		abort.On(fmt.Errorf("the answer %d could be a choice's position or its text: write the choice's letter, or save the file as JSONL", position))
	}
	if answer := r.text["answer"]; r.choices == nil && r.wrong == nil && names.Fold(r.text["kind"]) != "text" {
		abort.If(missingValue.MatchString(answer), errNoValue, "answer", answer)
		r.text["answer"] = withPoint(answer, separator)
	}
	return r.entry()
}

var (
	// missingValue is what pandas and R write for an empty cell.
	missingValue = regexp.MustCompile(`^(?:nan|NaN|<NA>|N/A)$`)
	numpyArray   = regexp.MustCompile(`(?s)array\((\[.*?\]),\s*dtype=[^)]*\)`)
)

// listIn reads choices that pandas or `datasets` wrote into a cell, as Python prints them.
func listIn(text string) gjson.Result {
	objects := reply.Objects(`{"choices": ` + numpyArray.ReplaceAllString(text, "$1") + "}")
	abort.If(len(objects) != 1 || !gjson.Get(objects[0], "choices").IsArray() && !gjson.Get(objects[0], "choices").IsObject(),
		`in a table, write the choices as a list, such as ["oak", "elm"], or give each a column of its own, named A, B, C and so on`)
	return gjson.Get(objects[0], "choices")
}
