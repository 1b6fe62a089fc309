package report

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// A result is what a report keeps of one counted seat of one episode. It has no text, so memory does not grow with
// transcripts. A report may hold millions, so whatever has few distinct values belongs in traits.
type result struct {
	*traits
	*extras

	scenario uint64 // what intervals resample
	pair     uint64
	unit     uint64 // shared by the episodes of different entrants that are the same game
	start    uint64 // shared by a checkpoint's episodes that are the same game but for the opponent; 0 if that is not known

	utility, otherUtility float64
	efficiency, anchor    float64

	concessionsFrom, concessionsTo uint32 // in those of its rules

	episode        int32 // tells episodes apart
	tries, invalid int32
	leftOut        bool
}

// traits are what many results have in common, and share one copy of.
type traits struct {
	self, opponent  *player
	rules           *rules
	run             *run
	role, otherRole string

	failed    *player // whose error left the episode unscored, if the record says
	errorKind string
	given     string // see [givenIn]

	scored, opens, dealt bool
	worse, otherWorse    bool // than no deal
	found                findings
	shared               finding
	hasPareto, optimal   bool
	hasAnchor, hasJudge  bool
	judge                string
	ruled, judged        verdicts
}

// extras are what the results of scripted play lack. Those share noExtras.
type extras struct {
	forecast *forecast  // nil if nothing was predicted
	grading  *grading   // nil without a rubric
	lost     *lostMoves // nil without an invalid try
	usage    *gym.Usage
	offers   []float32 // its utility for each of its own offers, if detail was asked for
	// recordedScenario is a hash of the scenario's id in an import, whose intervals resample pairs instead.
	recordedScenario uint64
}

var noExtras = &extras{}

// concessions are those of the seat's [gym.Behavior].
func (res *result) concessions() []float64 {
	return res.rules.concessions[res.concessionsFrom:res.concessionsTo]
}

// keep copies a result into its game's block. The garbage collector gets through a few blocks much faster than
// through millions of small objects, and a game's results are read together.
func (r *rules) keep(res result) *result {
	if len(r.block) == cap(r.block) {
		r.block = make([]result, 0, min(1+2*cap(r.block), 8192))
	}
	r.block = append(r.block, res)
	return &r.block[len(r.block)-1]
}

// score fills in a result, and what will be its traits and extras, from a seat of a scored episode.
func (res *result) score(e *gym.Episode, i int, t *traits, x *extras) {
	seat := &e.Seats[i]
	res.utility, t.worse, t.dealt = *seat.Utility, seat.WorseThanNone, e.End == gym.EndDeal
	t.found = findingsOf(seat, t.rules.second)
	if len(e.Seats) == 2 {
		res.otherUtility, t.otherWorse = *e.Seats[1-i].Utility, e.Seats[1-i].WorseThanNone
	}
	if e.Pareto != nil {
		t.hasPareto, t.optimal, res.efficiency = true, e.Pareto.Optimal, e.Pareto.Efficiency
	}
	if b := seat.Behavior; b != nil {
		t.ruled, res.concessionsFrom = verdictsOf(b.Conduct), uint32(len(t.rules.concessions))
		t.rules.concessions = append(t.rules.concessions, b.Concessions...)
		res.concessionsTo = uint32(len(t.rules.concessions))
		t.shared = findingOf(b.Shared)
		if b.Anchor != nil {
			t.hasAnchor, res.anchor = true, *b.Anchor
		}
		if b.Judged != nil {
			t.hasJudge, t.judge, t.judged = true, b.Judged.By, verdictsOf(b.Judged.Conduct)
		}
	}
	x.grading = gradingOf(e, *seat)
	if e.Observer == "" {
		x.forecast = forecastOf(e, i)
	}
	for _, turn := range e.Turns {
		if turn.Seat == i {
			tries, invalid := turn.Tries()
			res.tries, res.invalid = res.tries+int32(tries), res.invalid+int32(invalid)
			if invalid > 0 {
				x.lost = x.lost.add(turn)
			}
		}
	}
}

// weight gives every opposing entrant of a round-robin the same say, however many seeds it has.
func (res *result) weight() float64 {
	if !inRoundRobin(res) || res.opponent == nil {
		return 1
	}
	return 1 / float64(res.opponent.seeds)
}

// counts reports whether a result goes into the figures.
func counts(res *result) bool { return res.scored && !res.leftOut }

func scored(res *result) bool       { return res.scored }
func unscored(res *result) bool     { return !res.scored }
func opposed(res *result) bool      { return res.opponent != nil }
func inRoundRobin(res *result) bool { return res.run.Tournament == record.RoundRobin }
func utilityOf(res *result) float64 { return res.utility }

// paired reports whether a result can be set against another on the same game. Imported dialogues share no start.
func paired(res *result) bool { return counts(res) && !res.run.imported }

func byAgent(res *result) string   { return res.self.label }
func byGame(res *result) string    { return res.rules.label }
func byRole(res *result) string    { return res.role }
func byPlayer(res *result) *player { return res.self }
func byRun(res *result) *run       { return res.run }
func byUnit(res *result) uint64    { return res.unit }

func byOpponent(res *result) string {
	if res.opponent == nil {
		return "none"
	}
	return res.opponent.label
}

// chunks yields each stretch of neighbouring results with one key.
func chunks[K comparable](results []*result, key func(*result) K) iter.Seq2[K, []*result] {
	return func(yield func(K, []*result) bool) {
		for rest := results; len(rest) > 0; {
			k, n := key(rest[0]), 1
			for n < len(rest) && key(rest[n]) == k {
				n++
			}
			if !yield(k, rest[:n:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// groupBy divides results by a key, keeping their order. It copies nothing where they are already in groups.
func groupBy[K comparable](results []*result, key func(*result) K) map[K][]*result {
	groups := map[K][]*result{}
	for k, chunk := range chunks(results, key) {
		if earlier := groups[k]; earlier != nil {
			chunk = append(earlier, chunk...)
		}
		groups[k] = chunk
	}
	return groups
}

// groupByHash is groupBy in the order of the keys. It takes little memory even where most results have a key of their own.
func groupByHash(results []*result, hash func(*result) uint64) iter.Seq2[uint64, []*result] {
	order := func(a, b *result) int {
		return cmp.Or(cmp.Compare(hash(a), hash(b)), cmp.Compare(a.episode, b.episode))
	}
	return chunks(slices.SortedFunc(slices.Values(results), order), hash)
}

// distinct returns the set of the results' keys.
func distinct[K comparable](results []*result, key func(*result) K) map[K]bool {
	keys := map[K]bool{}
	for k := range chunks(results, key) {
		keys[k] = true
	}
	return keys
}

// where returns the results that keep accepts, or nil. If that is all of them, it is the same slice and not a copy.
func where(results []*result, keep func(*result) bool) []*result {
	dropped := func(res *result) bool { return !keep(res) }
	first := slices.IndexFunc(results, dropped)
	if first < 0 {
		return results
	}
	kept := append([]*result(nil), results[:first]...)
	for _, res := range results[first+1:] {
		if keep(res) {
			kept = append(kept, res)
		}
	}
	return kept
}

func valuesOf[T any](results []*result, value func(*result) T) []T {
	values := make([]T, len(results))
	for i, res := range results {
		values[i] = value(res)
	}
	return values
}

// episodesIn counts episodes, of which one can give a result for each seat.
func episodesIn(results []*result) (n int) {
	for i, res := range results {
		if i == 0 || res.episode != results[i-1].episode {
			n++
		}
	}
	return n
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// inOrder yields a map's entries in the order of their keys.
func inOrder[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range sortedKeys(m) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
