package export

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	gojson "github.com/goccy/go-json"
	"github.com/parquet-go/parquet-go"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// rowsInGroup bounds what Parquet's writer holds in memory.
const rowsInGroup = 100_000

// writeTable has collect write the rows as JSON to a temporary file, since the columns are known only after the last.
func (m *Manifest) writeTable(w io.Writer, asParquet bool, collect func(io.Writer)) {
	spool := abort.Must(os.CreateTemp("", "gym-table-*"))
	defer os.Remove(spool.Name())
	defer spool.Close()
	buffered := bufio.NewWriter(spool)
	collect(buffered)
	abort.On(buffered.Flush())
	abort.Must(spool.Seek(0, io.SeekStart))

	rowType := reflect.TypeFor[seatRow]()
	if m.Format == Turns {
		rowType = reflect.TypeFor[turnRow]()
	}
	slices.Sort(m.terms)
	columns := columnsOf(rowType, m.terms)
	newWriter := csvWriter
	if asParquet {
		newWriter = parquetWriter
	}
	write, finish := newWriter(w, columns)
	for decoder := gojson.NewDecoder(bufio.NewReader(spool)); decoder.More(); {
		row := reflect.New(rowType)
		abort.On(decoder.Decode(row.Interface()))
		cells := make([]reflect.Value, len(columns))
		for i, c := range columns {
			cells[i] = c.of(row.Elem())
		}
		abort.On(write(cells))
	}
	abort.On(finish())
}

type column struct {
	name string
	kind reflect.Type // a pointer if the cell can be empty
	of   func(row reflect.Value) reflect.Value
}

var unsafeInColumn = regexp.MustCompile(`[^\w-]`)

// columnsOf has one for each field of a row, and in place of its map of reward terms one for each term.
func columnsOf(rowType reflect.Type, terms []string) (columns []column) {
	for _, field := range reflect.VisibleFields(rowType) {
		of := func(row reflect.Value) reflect.Value { return row.FieldByIndex(field.Index) }
		switch {
		case field.Anonymous:
		case field.Type.Kind() != reflect.Map:
			columns = append(columns, column{field.Tag.Get("json"), field.Type, of})
		default:
			for _, term := range terms {
				name := "term_" + unsafeInColumn.ReplaceAllString(term, "_")
				columns = append(columns, column{name, reflect.TypeFor[*float64](), func(row reflect.Value) reflect.Value {
					if value, ok := of(row).Interface().(map[string]float64)[term]; ok {
						return reflect.ValueOf(&value)
					}
					return reflect.ValueOf((*float64)(nil))
				}})
			}
		}
	}
	return columns
}

func csvWriter(w io.Writer, columns []column) (write func([]reflect.Value) error, finish func() error) {
	out, texts := csv.NewWriter(w), make([]string, len(columns))
	for i, c := range columns {
		texts[i] = c.name
	}
	_ = out.Write(texts) // finish reports a failure
	write = func(cells []reflect.Value) error {
		for i, cell := range cells {
			switch cell = reflect.Indirect(cell); cell.Kind() {
			case reflect.Invalid:
				texts[i] = ""
			case reflect.String:
				texts[i] = quote.Cell(cell.String())
			case reflect.Float64:
				text, _ := decimal(cell.Float()).MarshalJSON() // it was read from JSON
				texts[i] = string(text)
			default:
				texts[i] = fmt.Sprint(cell)
			}
		}
		return out.Write(texts)
	}
	return write, func() error {
		out.Flush()
		return out.Error()
	}
}

func parquetWriter(w io.Writer, columns []column) (write func([]reflect.Value) error, finish func() error) {
	fields := make([]reflect.StructField, len(columns)) // a struct, since that alone keeps the columns in order
	for i, c := range columns {
		fields[i] = reflect.StructField{Name: "C" + strconv.Itoa(i), Type: c.kind, Tag: reflect.StructTag(fmt.Sprintf("parquet:%q", c.name))}
	}
	row := reflect.New(reflect.StructOf(fields))
	out := parquet.NewWriter(w, parquet.SchemaOf(row.Interface()), parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(rowsInGroup))
	write = func(cells []reflect.Value) error {
		for i, cell := range cells {
			row.Elem().Field(i).Set(cell)
		}
		return out.Write(row.Interface())
	}
	return write, out.Close
}
