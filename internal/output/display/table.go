// Package display writes what the commands show in a terminal. Whatever a model or a file said is quoted
// on its way out, so that it cannot drive the terminal.
package display

import (
	"fmt"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// Table lays out rows under a header. The first labels columns are aligned left, and the rest right.
func Table(header []string, rows [][]string, labels int) string {
	t := table.NewWriter()
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true}
	style.Format.Header = text.FormatDefault
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	t.AppendHeader(safeRow(header))
	for _, row := range rows {
		t.AppendRow(safeRow(row))
	}
	var columns []table.ColumnConfig
	for i := labels; i < len(header); i++ {
		columns = append(columns, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
	return t.Render() + "\n"
}

func cells(values ...any) []string {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = fmt.Sprint(value)
	}
	return row
}

func safeRow(cells []string) table.Row {
	row := make(table.Row, len(cells))
	for i, cell := range cells {
		row[i] = quote.Terminal(cell)
	}
	return row
}
