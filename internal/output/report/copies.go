package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// An edition tells apart the lines that record one playing of an episode: the original, observers' copies,
// and any of those written out again.
type edition struct {
	gist     uint64
	observer uint64 // a hash of the name; 0 in the original
	checksum uint32
	scored   bool
	rescored bool // by gym score
}

func editionOf(line record.Line, scenario string) edition {
	e := edition{gist: gistOf(line.Episode, scenario), checksum: crc32.ChecksumIEEE(line.Text), scored: line.Status == gym.StatusOK}
	e.rescored = line.Rescored != nil
	if line.Observer != "" {
		e.observer = draw.Seed(line.Observer)
	}
	return e
}

// before puts the original before an observer's copy, and after one that was scored again. The rest of the order only keeps that of the files from mattering.
func (e edition) before(other edition) bool {
	return cmp.Or(cmp.Compare(e.observer, other.observer), cmp.Compare(one(other.rescored), one(e.rescored)), cmp.Compare(e.checksum, other.checksum)) < 0
}

// gistOf hashes what happened in an episode, so that a copy is known even if another program wrote it out.
func gistOf(e *gym.Episode, scenario string) uint64 {
	buffer := gistBuffers.Get().(*bytes.Buffer)
	defer gistBuffers.Put(buffer)
	buffer.Reset()
	fmt.Fprintf(buffer, "%s\x00%s\x00%d\x00%s\x00%s\x00", e.Game, e.Run.RulesHash, e.Run.RulesVersion, scenario, e.End)
	for _, seat := range e.Seats {
		fmt.Fprintf(buffer, "%s\x00%v\x00", seat.Agent, *cmp.Or(seat.Utility, new(-1.0)))
	}
	for i := range e.Turns {
		for _, part := range [...]string{e.Turns[i].Action, "\x00", e.Turns[i].Message, "\x00"} {
			buffer.WriteString(part)
		}
	}
	sum := sha256.Sum256(buffer.Bytes())
	return binary.BigEndian.Uint64(sum[:])
}

var gistBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// A ledger keeps the results of one edition of each playing.
type ledger struct {
	entries map[uint64]entry // by a mix of the key, and of how many playings had it before
	results []*result        // nil where superseded
	clashes int              // playings with the key of an earlier one
}

type entry struct {
	edition
	first, count int32 // of its results
}

// enter records an edition's results and numbers their episode, unless it has a better edition.
func (l *ledger) enter(key uint64, e edition, results []*result) {
	nth := 0
	earlier, found := l.entries[draw.Mix(key, nth)]
	if found && !e.scored {
		return
	}
	// An episode that failed in one file may have been played again in another, by a resume of a copy.
	for earlier.scored && earlier.gist != e.gist {
		nth++
		earlier, found = l.entries[draw.Mix(key, nth)]
	}
	switch {
	case earlier.scored && !e.before(earlier.edition):
		return
	case found:
		clear(l.results[earlier.first:][:earlier.count])
	case nth > 0:
		l.clashes++
	}
	first := int32(len(l.results))
	for _, res := range results {
		res.episode = first
	}
	l.entries[draw.Mix(key, nth)] = entry{e, first, int32(len(results))}
	l.results = append(l.results, results...)
}

func (l *ledger) scored(key uint64) bool { return l.entries[draw.Mix(key, 0)].scored }

func (l *ledger) kept() []*result {
	return where(l.results, func(res *result) bool { return res != nil })
}
