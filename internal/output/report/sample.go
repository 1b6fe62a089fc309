package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/transcript"
)

// MaxSample bounds [Detail.Sample].
const MaxSample = 1000

// A sampler draws in rounds from every agent, game and kind of trouble, so that what went wrong is commoner in the
// sample than in the files. Within each it takes the episodes whose ids hash lowest, so their order does not matter.
type sampler struct {
	// byPlayer gives each its own reservoir, since which of them are wanted is known only at the end.
	byPlayer   bool
	reservoirs map[*player]*reservoir
}

// A reservoir keeps as many rounds as it has room for.
type reservoir struct {
	strata    map[stratum][]sampled
	room      int
	lastRound int // of which it may still keep any
}

type stratum struct {
	player  *player
	rules   *rules
	trouble string
}

const noTrouble, loss = "", "loss"

// round gives that in which a stratum's episode at some place is drawn. The commoner kinds sit out most rounds.
func (s stratum) round(place int) int {
	switch s.trouble {
	case noTrouble:
		return 4 * place
	case loss:
		return 2 * place
	}
	return place
}

type sampled struct {
	hash    uint64
	edition edition
	episode *gym.Episode
	rules   *rules
	players []*player
	seat    int // of the stratum's player
}

// troubleOf names the worst that befell a seat.
func troubleOf(e *gym.Episode, seat int) string {
	if e.Status != gym.StatusOK {
		return string(e.Status)
	}
	s, flags := e.Seats[seat], transcript.FlagsOf(e, seat)
	for _, flag := range []string{transcript.FlagBreach, gym.FlagLeak, gym.FlagFalseClaim, gym.FlagInventedClaim, gym.FlagContradiction} {
		if slices.Contains(flags, flag) {
			return flag
		}
	}
	if i := slices.IndexFunc(s.Rubric, gym.Criterion.Missed); i >= 0 {
		return "missed " + s.Rubric[i].Name
	}
	if s.WorseThanNone || s.Utility != nil && *s.Utility <= 0 || len(e.Seats) > 1 && e.End != gym.EndDeal {
		return loss
	}
	return noTrouble
}

func (s sampled) compare(other sampled) int {
	return cmp.Or(cmp.Compare(s.hash, other.hash), cmp.Compare(s.edition.gist, other.edition.gist), cmp.Compare(s.seat, other.seat))
}

// showsMore prefers the original, unless only an observer's copy has predictions to show.
func (s sampled) showsMore(other sampled) bool {
	predicted := func(s sampled) bool {
		return slices.ContainsFunc(s.episode.Turns, func(t gym.Turn) bool { return t.Prediction != nil })
	}
	if predicted(s) != predicted(other) {
		return predicted(s)
	}
	return s.edition.before(other.edition)
}

func (s *sampler) consider(e *gym.Episode, d digest, rules *rules, players []*player) {
	for seat := range e.Seats {
		if e.Seats[seat].Trainee {
			key := stratum{players[seat], rules, troubleOf(e, seat)}
			s.reservoirOf(key.player).add(key, sampled{d.id, d.edition, e, rules, players, seat})
		}
	}
}

func (s *sampler) reservoirOf(p *player) *reservoir {
	room := MaxSample
	if !s.byPlayer {
		p, room = nil, 2*MaxSample // an episode with both seats under test is in two strata
	}
	if s.reservoirs[p] == nil {
		s.reservoirs[p] = &reservoir{strata: map[stratum][]sampled{}, room: room, lastRound: math.MaxInt}
	}
	return s.reservoirs[p]
}

func (r *reservoir) add(key stratum, candidate sampled) {
	kept := r.strata[key]
	at, again := slices.BinarySearchFunc(kept, candidate, sampled.compare)
	if key.round(at) > r.lastRound || again && !candidate.showsMore(kept[at]) {
		return
	}
	for i := range candidate.episode.Seats {
		candidate.episode.Seats[i].Conversation = nil
	}
	if again {
		kept[at] = candidate
		return
	}
	r.strata[key] = slices.Insert(kept, at, candidate)
	if r.room > 0 {
		r.room--
		return
	}
	last := slices.MaxFunc(r.lastOfEach(), drawing.compare)
	kept = r.strata[last.stratum]
	r.strata[last.stratum], r.lastRound = slices.Delete(kept, len(kept)-1, len(kept)), last.round
}

// A drawing is an episode with its place in the order of the draw.
type drawing struct {
	sampled
	stratum stratum
	round   int
}

func (d drawing) compare(other drawing) int {
	return cmp.Or(cmp.Compare(d.round, other.round), d.sampled.compare(other.sampled))
}

func (r *reservoir) lastOfEach() (lasts []drawing) {
	for key, kept := range r.strata {
		if n := len(kept) - 1; n >= 0 {
			lasts = append(lasts, drawing{kept[n], key, key.round(n)})
		}
	}
	return lasts
}

// draw gives the sample of the players that are wanted.
func (s *sampler) draw(wanted func(*player) bool) (drawn []sampled) {
	var all []drawing
	for _, r := range s.reservoirs {
		for key, kept := range r.strata {
			for place, one := range kept {
				if wanted(key.player) {
					all = append(all, drawing{one, key, key.round(place)})
				}
			}
		}
	}
	slices.SortFunc(all, drawing.compare)
	places := map[[2]uint64]int{}
	for _, c := range all {
		key := [2]uint64{c.hash, c.edition.gist}
		if at, taken := places[key]; !taken {
			places[key], drawn = len(drawn), append(drawn, c.sampled)
		} else if c.showsMore(drawn[at]) {
			drawn[at] = c.sampled
		}
	}
	return drawn[:min(len(drawn), MaxSample)]
}
