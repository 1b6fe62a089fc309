package page

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/output/report/figures"
)

// The parts of the page have these many bytes. With two lists and 33 tables they come to 9.9 million.
const (
	listBudget   budget = 50_000
	tableBudget  budget = 85_000
	figureBudget budget = 3_200_000
	sampleBudget budget = 3_800_000
)

// sentenceLimit is the most bytes shown of a warning, a note or a cell.
const sentenceLimit = 2000

// A budget is the bytes that a part of the page has left.
type budget int

// spend reports whether there was room for the bytes. After one refusal it refuses all.
func (b *budget) spend(bytes int) bool {
	*b -= budget(bytes)
	return *b >= 0
}

// cost is the most that text takes, once escaped and put in an element.
func cost(text string) int {
	bytes := len(text) + len(`<td class="label"></td>`)
	for _, escaped := range `"&'+<>` {
		bytes += len("#34;") * strings.Count(text, string(escaped))
	}
	return bytes
}

// line clips text, and spells out the invisible characters with which it could reorder what is around it.
func line(text string, limit int) string { return quote.Terminal(quote.Clip(text, limit)) }

// lines is like line, but keeps line breaks.
func lines(text string, limit int) string {
	parts := strings.Split(strings.ReplaceAll(quote.Clip(text, limit), "\r\n", "\n"), "\n")
	for i, part := range parts {
		parts[i] = quote.Terminal(part)
	}
	return strings.Join(parts, "\n")
}

// sentences returns as many as fit, and one that counts the rest.
func sentences(all []string) (shown []string) {
	room := listBudget
	for i, sentence := range all {
		sentence = line(sentence, sentenceLimit)
		if !room.spend(cost(sentence)) {
			return append(shown, fmt.Sprintf("And %d more, which the JSON report holds.", len(all)-i))
		}
		shown = append(shown, sentence)
	}
	return shown
}

// scale, in pixels to a point, makes a figure's labels about as large as the page's small text.
const scale = 1.65

// A figure is as many of a [figures.Figure]'s panels as fit.
type figure struct {
	Number  int
	Caption string
	Lead    template.HTML
	Panels  []template.HTML
	Legend  []key
	LeftOut int
}

type key struct {
	Swatch template.HTML
	Name   string
}

// inlineFigures returns the figures by name.
func inlineFigures(all []figures.Figure) map[string]*figure {
	byName := map[string]*figure{}
	var room budget
	for i, drawn := range all {
		room = max(room, 0) + figureBudget/budget(len(all)) // what one figure does not need goes to the next
		f := &figure{Number: i + 1, Caption: line(drawn.Caption, sentenceLimit)}
		inline := func(p figures.Panel) template.HTML {
			if room > 0 {
				if svg := p.SVG(scale); room.spend(len(svg)) {
					return template.HTML(svg) // SVG escapes its text
				}
			}
			f.LeftOut++
			return ""
		}
		if drawn.Lead != nil {
			f.Lead = inline(*drawn.Lead)
		}
		for _, swatch := range drawn.Legend {
			name := line(swatch.Title, nameLimit)
			room.spend(cost(name))
			if svg := inline(swatch); svg != "" {
				f.Legend = append(f.Legend, key{svg, name})
			}
		}
		for _, panel := range drawn.Panels {
			if svg := inline(panel); svg != "" {
				f.Panels = append(f.Panels, svg)
			}
		}
		byName[drawn.Name] = f
	}
	return byName
}

// A table is as much of a [report.Table] as fits.
type table struct {
	report.Table
	Total int // rows, shown or not
}

// HasNames reports whether a narrow screen is to join each row's labels in one cell, which stays put as the figures scroll.
func (t *table) HasNames() bool { return t.Labels > 0 && t.Labels < len(t.Header) }

// Link returns the address of a row's transcripts, if it has one.
func (t *table) Link(row int) template.URL {
	if row >= len(t.Filters) || t.Filters[row] == nil {
		return ""
	}
	filters := url.Values{}
	for name, value := range t.Filters[row] {
		filters.Set(name, line(value, nameLimit))
	}
	return template.URL("#" + filters.Encode())
}

// Folded reports whether the table is too long to show unasked, or repeats a figure.
func (t *table) Folded() bool {
	return t.Total > 30 || t.Key == "head-to-head" || t.Key == "tom-calibration" || strings.HasSuffix(t.Key, "games") ||
		strings.HasPrefix(t.Key, "transfer-")
}

// bySection fits tables, and files each under the first word of its key if that is a section, and else under "other".
func bySection(tables []report.Table, sections ...string) map[string][]*table {
	filed := map[string][]*table{}
	for _, t := range tables {
		section, _, _ := strings.Cut(t.Key, "-")
		if !slices.Contains(sections, section) {
			section = "other"
		}
		filed[section] = append(filed[section], fitTable(t))
	}
	return filed
}

func fitTable(whole report.Table) *table {
	room := tableBudget
	fitRow := func(cells []string) (row []string) {
		for i, cell := range cells {
			cell, copies := line(cell, sentenceLimit), 1
			if i < whole.Labels { // in its own cell and in the row's name
				copies = 2
			}
			if !room.spend(copies*cost(cell) + len("<tr></tr>")) {
				return nil
			}
			row = append(row, cell)
		}
		return row
	}
	t := &table{whole, len(whole.Rows)}
	t.Title, t.Note = line(whole.Title, sentenceLimit), line(whole.Note, sentenceLimit)
	room.spend(cost(t.Note))
	t.Header, t.Rows = fitRow(whole.Header), nil
	for i, cells := range whole.Rows {
		room.spend(2 * cost(string(t.Link(i))))
		row := fitRow(cells)
		if row == nil {
			break
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func settingsTable(settings []report.Setting) *table {
	if len(settings) == 0 {
		return nil
	}
	t := report.Table{
		Key: "settings", Note: "How each model was run, and the versions that its server reported.",
		Header: []string{"agent", "settings", "snapshots"}, Labels: 3,
	}
	for _, s := range settings {
		t.Rows = append(t.Rows, []string{s.Agent, spaced(s.Settings), strings.Join(s.Snapshots, ", ")})
	}
	return fitTable(t)
}

// spaced puts JSON on one line, with spaces at which the line can break.
func spaced(raw json.RawMessage) string {
	var indented bytes.Buffer
	if json.Indent(&indented, raw, "", "") != nil {
		return string(raw)
	}
	return strings.ReplaceAll(indented.String(), "\n", " ")
}
