// Package export turns recorded episodes into rows for trainers, and into flat tables.
package export

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// The formats.
const (
	SFT    = "sft"
	DPO    = "dpo"
	KTO    = "kto"
	Tokens = "tokens"
	Seats  = "seats"
	Turns  = "turns"
)

// Options are an export as its user asked for it. Errors name them by their flags.
type Options struct {
	Format string `json:"-"`
	Filter
	// Traces is "on", "off", or empty for each seat as it was played.
	Traces string `json:"traces,omitempty"`
	Brief  string `json:"brief,omitempty"` // the path of a template
	// Reasoning adds each reply's private thinking, in a field or a column of its own.
	Reasoning bool `json:"reasoning,omitempty"`

	Margin      float64 `json:"margin,omitempty"`       // of DPO: what the better reward must lead by
	Threshold   float64 `json:"threshold,omitempty"`    // of KTO: the least reward that is good
	KeepInvalid bool    `json:"keep_invalid,omitempty"` // of Tokens: leave invalid tries unmasked
}

func (o *Options) isTable() bool { return o.Format == Seats || o.Format == Turns }

// Output says where an export goes.
type Output struct {
	Path     string
	Stream   io.Writer // if set, in place of Path
	Manifest string    // by default beside Path; a Stream has none unless it is named
}

// An export is the work on one episode. Episodes are exported side by side, and then written in the files' order.
type export struct {
	*Options
	brief *llm.Template

	// rows share their conversation's messages, so in memory they grow with its length, though as text with its square.
	rows       []any
	candidates []*seat // of DPO, which has no rows until every episode is read
	err        error

	// The rest is for the manifest.
	used         []origin
	leftOut      []*reason
	terms        []string
	InvalidTries int
	good, bad    int // the rows of KTO with each label
}

func (x *export) use(o origin)         { x.used = append(x.used, o) }
func (x *export) leaveOut(why *reason) { x.leftOut = append(x.leftOut, why) }

// Run writes the rows of the files' episodes, and their manifest. A file is written whole or not at all.
func Run(ctx context.Context, paths []string, o Options, out Output, warn func(string)) (m *Manifest, err error) {
	if out.Stream == nil && out.Manifest == "" {
		out.Manifest = out.Path + ".manifest.json"
	}
	var brief *llm.Template
	err = abort.Catch(func() {
		if o.Brief != "" {
			brief, err = llm.ReadTemplate(o.Brief)
			abort.If(err != nil, "--brief: %w", err)
		}
		out.check(o.isTable())
	})
	if err != nil {
		return nil, badinput.Mark(err)
	}
	m = newManifest(o)
	episodes := record.Map(warn, func(line record.Line) *export { return exportEpisode(line.Episode, &o, brief) }, paths...)
	return m, abort.Catch(func() {
		var first *bytes.Buffer
		if out.Stream == nil {
			first = &bytes.Buffer{}
		}
		collect := func(w io.Writer) { m.collect(ctx, episodes, newRowWriter(w, first), warn) }
		if o.isTable() {
			out.write(func(w io.Writer) { m.writeTable(w, out.isParquet(), collect) }, nil)
		} else {
			out.write(collect, first)
		}
		if out.Manifest != "" {
			abort.On(runfolder.WriteJSON(out.Manifest, m))
		}
	})
}

func exportEpisode(e *gym.Episode, o *Options, brief *llm.Template) *export {
	x := &export{Options: o, brief: brief}
	add := x.addCandidate
	switch o.Format {
	case SFT, KTO:
		add = x.addReplies
	case Tokens:
		add = x.addSequences
	case Seats:
		add = x.addSeatRow
	case Turns:
		add = x.addTurnRows
	}
	for _, s := range o.seats(e, o.isTable(), x.leaveOut) {
		x.err = add(s)
		if x.err != nil {
			break
		}
	}
	if o.Format == Turns {
		slices.SortStableFunc(x.rows, func(a, b any) int { return a.(turnRow).Turn - b.(turnRow).Turn })
	}
	return x
}

// collect writes the episodes' rows, and fills in the manifest.
func (m *Manifest) collect(ctx context.Context, episodes iter.Seq2[record.Mapped[*export], error], w *rowWriter, warn func(string)) {
	pairs, met := &preferences{starts: map[uint64]int{}}, record.NamesMet{}
	if m.Format == DPO {
		pairs.open()
		defer pairs.close()
	}
	for line, err := range episodes {
		abort.On(badinput.Mark(err))
		abort.If(ctx.Err() != nil, "interrupted")
		x := line.Value
		met.Note(line.Episode)
		m.sourceAt(line.Path).Episodes++
		m.add(x)
		if err := cmp.Or(w.write(x.rows...), pairs.keep(x.candidates, x.Reasoning), x.err); err != nil {
			abort.On(fmt.Errorf("%s: %w", line.Where(), err))
		}
	}
	pairs.write(w, m)
	if good, bad := m.Labels["true"], m.Labels["false"]; (good == 0) != (bad == 0) {
		warn(fmt.Sprintf("every label is %t, and KTO needs both: try another --threshold than %g", good > 0, m.Options.Threshold))
	}
	m.Rows = w.count
	unmatched := m.Options.unmet(met)
	if m.Rows == 0 {
		abort.On(badinput.Mark(errors.Join(m.whyEmpty(), unmatched)))
	}
	if unmatched != nil {
		warn(unmatched.Error())
	}
	m.complete(warn)
}

func (out Output) isParquet() bool { return strings.EqualFold(filepath.Ext(out.Path), ".parquet") }

func (out Output) check(isTable bool) {
	paths := []string{out.Manifest}
	if out.Stream == nil {
		abort.If(filepath.Clean(out.Path) == filepath.Clean(out.Manifest), "--out and --manifest name the same file")
		namesTable := out.isParquet() || strings.EqualFold(filepath.Ext(out.Path), ".csv")
		abort.If(isTable && !namesTable, "--out must end in .csv or .parquet, which chooses the table's form")
		abort.If(!isTable && out.isParquet(), "--out: this format is written as JSONL, and only seats and turns as Parquet")
		abort.If(filepath.Ext(out.Path) == ".gz",
			"--out is written as plain JSONL: drop the .gz, or leave --out out and pipe the rows through gzip")
		paths = []string{out.Path, out.Manifest}
	}
	for _, path := range paths {
		abort.If(runfolder.Exists(path), "%s already exists: remove it, or choose another name", path)
	}
}

// write starts a file with whatever fill has put in first, which may be nil.
func (out Output) write(fill func(io.Writer), first *bytes.Buffer) {
	buffer := func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 1<<16)
		err := abort.Catch(func() { fill(buffered) })
		return cmp.Or(err, buffered.Flush()) // whole rows only, even after a failure
	}
	if out.Stream != nil {
		abort.On(buffer(out.Stream))
		return
	}
	abort.On(os.MkdirAll(filepath.Dir(out.Path), 0o777))
	scratch := filepath.Join(filepath.Dir(out.Path), fmt.Sprintf(".%s.%d.unfinished", filepath.Base(out.Path), os.Getpid()))
	file := abort.Must(os.Create(scratch))
	defer os.Remove(scratch)
	abort.On(errors.Join(buffer(file), file.Sync(), file.Close()))
	if first != nil && first.Len() > 0 {
		rest, whole := abort.Must(os.Open(scratch)), abort.Must(os.Create(scratch+"2"))
		defer os.Remove(whole.Name())
		_, err := io.Copy(whole, io.MultiReader(first, rest))
		abort.On(errors.Join(err, rest.Close(), whole.Sync(), whole.Close()))
		scratch = whole.Name()
	}
	abort.On(os.Rename(scratch, out.Path))
}
