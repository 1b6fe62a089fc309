package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// A player is an agent with one set of settings.
type player struct {
	playerKey
	label     string // the name in the report
	suffix    string // of the label, for what else sets it apart from players of the same name
	rewarded  Rewarded
	seeds     int // how many players share its label
	isModel   bool
	rebriefed bool // as an opponent, it lost its own brief to --brief
	snapshots []string
}

type playerKey struct {
	agent, entrant, settings string
	attack                   string // the aim of a recorded attacker
	scaffold                 bool   // which changes play, as a probe does not
	mute, deaf               bool
	second                   bool // it plays under rules 2
}

// rules are a game under one version of its rules and briefs.
type rules struct {
	rulesKey
	label       string
	second      bool      // these are rules 2
	block       []result  // the newest
	concessions []float64 // of all its results, end to end
}

type rulesKey struct {
	game, hash string
	judge      string // of a rubric, which it changes
	version    int
}

// A run is the settings that episodes share, whoever the entrants.
type run struct {
	record.Settings
	key         string // the settings and their shared hash, as text
	description string // what its agents were judged on
	imported    bool
}

// A runText is a run as some episodes spell it.
type runText struct {
	seed             uint64
	imported         bool
	shared, settings string
}

// A reading is all that was read from the files.
type reading struct {
	results  []*result
	observed []*result // a result for each seat from which an observer predicted
	players  map[playerKey]*player
	rules    map[rulesKey]*rules
	runs     map[string]*run
	traits   map[traits]*traits
	clashes  int      // episodes with the id of an earlier one, and other content
	sampler  *sampler // nil unless detail was asked for

	pairsOpponents bool // whether results need their start

	// These save parsing the same settings for every episode.
	runByText    map[runText]*run
	settingsText map[string]string
}

// A digest is what can be worked out from one line alone, and so on any core.
type digest struct {
	edition
	id, pair, scenario uint64
	recordedScenario   uint64
	offers             [][]float32 // by seat, if detail was asked for
}

func digestOf(line record.Line, detail bool) digest {
	scenario := gjson.GetBytes(line.Scenario, "id").String()
	d := digest{
		edition: editionOf(line, scenario), id: draw.Seed(line.ID),
		pair: draw.Seed(line.Game, cmp.Or(line.Pair, line.ID)), scenario: draw.Seed(line.Game, scenario),
	}
	if line.Run.Source != "" { // where a dialogue can stand twice, once from each side, on mirrored scenarios
		d.scenario, d.recordedScenario = d.pair, d.scenario
	}
	addMissingDiligence(line.Episode)
	if detail {
		d.offers = offersOf(line.Episode)
	}
	return d
}

func read(paths []string, o Options) (*reading, error) {
	r := &reading{
		players: map[playerKey]*player{}, rules: map[rulesKey]*rules{}, runs: map[string]*run{}, traits: map[traits]*traits{},
		runByText: map[runText]*run{}, settingsText: map[string]string{},
	}
	r.pairsOpponents = slices.Contains(o.By, "opponent")
	if o.Detail {
		r.sampler = &sampler{byPlayer: o.Agents != nil, reservoirs: map[*player]*reservoir{}}
	}
	played, observed := ledger{entries: map[uint64]entry{}}, ledger{entries: map[uint64]entry{}}
	for line, err := range record.Map(o.Warn, func(line record.Line) digest { return digestOf(line, o.Detail) }, paths...) {
		if err != nil {
			return nil, err
		}
		e, d := line.Episode, line.Value
		rules, run := r.rulesOf(e), r.runOf(e)
		players := make([]*player, len(e.Seats))
		for i := range e.Seats {
			players[i] = r.playerOf(&e.Seats[i], run, rules.second || run.Rules == 2)
		}
		played.enter(d.id, d.edition, r.trainees(e, d, traits{rules: rules, run: run, scored: d.scored, given: givenIn(e)}, players))
		if e.Observer != "" && d.scored {
			key := draw.Seed(e.ID, e.Observer, canonical(e.ObserverSettings))
			observed.enter(key, d.edition, r.observations(e, rules, players))
		}
		if r.sampler != nil && (d.scored || !played.scored(d.id)) {
			r.sampler.consider(e, d, rules, players)
		}
	}
	r.results, r.observed, r.clashes = played.kept(), observed.kept(), played.clashes
	if len(r.results) == 0 {
		return nil, fmt.Errorf("there are no episodes to report on in %s", strings.Join(paths, ", "))
	}
	r.label()
	return r, nil
}

// givenIn says why an episode is no fair sample of its agents' play, or returns "".
func givenIn(e *gym.Episode) string {
	switch {
	case e.Branch != nil:
		return "branches, whose first turns were given and not chosen"
	case e.Step > 0:
		return "samples of training, most of them kept for their high or low reward"
	}
	return ""
}

// trainees returns a result for each seat under test. shared has the traits that do not depend on the seat.
func (r *reading) trainees(e *gym.Episode, d digest, shared traits, players []*player) (results []*result) {
	if !shared.scored {
		shared.errorKind = e.ErrorKind
		if e.ErrorSeat != nil {
			shared.failed = players[*e.ErrorSeat]
		}
	}
	unit := d.pair
	if !shared.run.imported && shared.run.Tournament == record.RoundRobin {
		unit = draw.Seed(e.Run.Seed, shared.run.key, e.Index)
	}
	for i := range e.Seats {
		seat := &e.Seats[i]
		if !seat.Trainee {
			continue
		}
		res, own := result{scenario: d.scenario, pair: d.pair, unit: unit}, shared
		extra := extras{usage: seat.Usage, recordedScenario: d.recordedScenario}
		if r.pairsOpponents {
			res.start = startOf(e, i, shared.run, d.scenario)
		}
		own.self, own.role, own.opens = players[i], seat.Role, e.Opener == i
		if len(e.Seats) == 2 {
			own.opponent, own.otherRole = players[1-i], e.Seats[1-i].Role
		}
		if d.offers != nil {
			extra.offers = d.offers[i]
		}
		if own.scored {
			res.score(e, i, &own, &extra)
		}
		res.traits, res.extras = r.share(own), noExtras
		if extra.forecast != nil || extra.grading != nil || extra.lost != nil || extra.usage != nil || extra.offers != nil || shared.run.imported {
			res.extras = new(extra)
		}
		results = append(results, own.rules.keep(res))
	}
	return results
}

// observations holds an observer's predictions from every seat, under test or not.
func (r *reading) observations(e *gym.Episode, rules *rules, players []*player) (results []*result) {
	for i, p := range players {
		if f := forecastOf(e, i); f != nil {
			results = append(results, &result{traits: r.share(traits{self: p, rules: rules}), extras: &extras{forecast: f}})
		}
	}
	return results
}

// share returns the one copy of some traits.
func (r *reading) share(t traits) *traits {
	shared := r.traits[t]
	if shared == nil {
		shared = new(t)
		r.traits[t] = shared
	}
	return shared
}

func (r *reading) playerOf(seat *gym.Seat, in *run, second bool) *player {
	settings, known := r.settingsText[string(seat.Settings)]
	if !known {
		settings = canonical(seat.Settings)
		r.settingsText[string(seat.Settings)] = settings
	}
	key := playerKey{seat.Agent, seat.Entrant, settings, seat.Attack, seat.Trainee && in.Tom == gym.Scaffold, seat.Mute, seat.Deaf, second}
	p := r.players[key]
	if p == nil {
		p = &player{playerKey: key}
		r.players[key] = p
	}
	if seat.Trainee {
		p.noteRewards(in.Reward)
		p.noteRewards(seat.RewardTerms)
	}
	p.isModel, p.rebriefed = p.isModel || seat.Usage != nil, p.rebriefed || seat.BriefReplaced
	if seat.Snapshot != "" && !slices.Contains(p.snapshots, seat.Snapshot) {
		p.snapshots = append(p.snapshots, seat.Snapshot)
	}
	return p
}

// canonical gives one spelling to JSON that another program may have written out again.
func canonical(raw json.RawMessage) string {
	text, _ := json.Marshal(model.Comparable(gjson.ParseBytes(raw).Value())) // it was parsed from JSON
	return string(text)
}

func (r *reading) rulesOf(e *gym.Episode) *rules {
	key := rulesKey{game: e.Game, hash: e.Run.RulesHash, version: e.Run.RulesVersion}
	if len(e.Seats) == 1 {
		key.judge = gjson.GetBytes(record.ScoredBy(e), "judge").Str
	}
	if r.rules[key] == nil {
		r.rules[key] = &rules{rulesKey: key, second: underRules2(e)}
	}
	return r.rules[key]
}

func (r *reading) runOf(e *gym.Episode) *run {
	text := runText{e.Run.Seed, e.Run.Source != "", e.Run.SharedHash, string(e.Run.Settings)}
	if known := r.runByText[text]; known != nil {
		return known
	}
	found := &run{imported: text.imported}
	_ = json.Unmarshal(e.Run.Settings, &found.Settings) // imports have none
	found.key, found.description = fmt.Sprint(found.Settings, text.shared), found.describe()
	key := fmt.Sprint(text.seed, text.imported, found.key)
	r.runs[key] = cmp.Or(r.runs[key], found)
	r.runByText[text] = r.runs[key]
	return r.runs[key]
}
