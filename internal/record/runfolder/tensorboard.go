package runfolder

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
)

// A board writes TensorBoard's event files. Each stage is a run of its own there, since its steps count from 0.
type board struct {
	dir   string
	files map[string]*os.File // by stage
}

// eventFiles starts their names, by which TensorBoard and W&B both find them.
const eventFiles = "events.out.tfevents."

// clear deletes the gym's own event files, and no others.
func (b board) clear() error {
	err := fs.WalkDir(os.DirFS(b.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if own, _ := filepath.Match(eventFiles+"*.gym", entry.Name()); !own {
			return nil
		}
		return os.Remove(filepath.Join(b.dir, path))
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (b board) addMetric(m Metric, at time.Time) error {
	if m.Phase == Chosen { // which repeats an earlier step
		return nil
	}
	group := Trained
	if m.Phase == Validated {
		group = Validated
	}
	scalars := scalarsIn(group, m)
	for _, game := range slices.Sorted(maps.Keys(m.Utility)) {
		scalars[group+"/utility"] += m.Utility[game] / float64(len(m.Utility))
	}
	return b.add(m.Stage, m.Step, at, scalars)
}

func (b board) addTiming(t Timing) error { return b.add(t.Stage, t.Step, t.Time, scalarsIn("time", t)) }

// scalarsIn tags each number of a line with its path of keys.
func scalarsIn(group string, line any) map[string]float64 {
	scalars := map[string]float64{}
	var walk func(tag string, value gjson.Result)
	walk = func(tag string, value gjson.Result) {
		if value.Type == gjson.Number {
			scalars[tag] = value.Num
		}
		for key, member := range value.Map() {
			walk(tag+"/"+key, member)
		}
	}
	text, _ := json.Marshal(line) // it has just been logged
	walk(group, gjson.ParseBytes(text))
	delete(scalars, group+"/step")
	return scalars
}

// The numbers of the fields in TensorBoard's event.proto and summary.proto.
const (
	eventWallTime, eventStep, eventFileVersion, eventSummary = 1, 2, 3, 5
	summaryValue                                             = 1
	valueTag, valueNumber                                    = 1, 2
)

func (b board) add(stage string, step int, at time.Time, scalars map[string]float64) error {
	if at.IsZero() { // a run that has no timings
		at = time.Now()
	}
	head := protowire.AppendTag(nil, eventWallTime, protowire.Fixed64Type)
	head = slices.Clip(protowire.AppendFixed64(head, math.Float64bits(float64(at.UnixMicro())/1e6)))
	var records []byte
	if b.files[stage] == nil {
		dir := filepath.Join(b.dir, stage)
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		now := time.Now() // TensorBoard reads a run's files in the order of their names
		file, err := os.Create(filepath.Join(dir, fmt.Sprintf("%s%d.%09d.gym", eventFiles, now.Unix(), now.Nanosecond())))
		if err != nil {
			return err
		}
		b.files[stage], records = file, appendRecord(nil, appendField(head, eventFileVersion, []byte("brain.Event:2")))
	}
	var summary []byte
	for _, tag := range slices.Sorted(maps.Keys(scalars)) {
		value := protowire.AppendTag(appendField(nil, valueTag, []byte(tag)), valueNumber, protowire.Fixed32Type)
		summary = appendField(summary, summaryValue, protowire.AppendFixed32(value, math.Float32bits(float32(scalars[tag]))))
	}
	event := protowire.AppendVarint(protowire.AppendTag(head, eventStep, protowire.VarintType), uint64(step))
	_, err := b.files[stage].Write(appendRecord(records, appendField(event, eventSummary, summary)))
	return err
}

func appendField(message []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), value)
}

// appendRecord frames an event as a TFRecord: its length and then itself, each followed by its masked CRC-32C.
func appendRecord(records, event []byte) []byte {
	for _, part := range [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(event))), event} {
		sum := crc32.Checksum(part, crc32.MakeTable(crc32.Castagnoli))
		records = binary.LittleEndian.AppendUint32(append(records, part...), (sum>>15|sum<<17)+0xa282ead8)
	}
	return records
}
