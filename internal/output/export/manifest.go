package export

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/record"
)

const manifestVersion = 1

// A Manifest says what an export holds, and where that came from.
type Manifest struct {
	Version int     `json:"version"`
	Gym     string  `json:"gym"`
	Format  string  `json:"format"`
	Options Options `json:"options"`
	Rows    int     `json:"rows"`
	Seats   int     `json:"seats"`
	// Rendered counts the seats whose text the gym wrote. The others are as their model was sent them.
	Rendered int            `json:"rendered_seats"`
	Labels   map[string]int `json:"labels,omitempty"` // of KTO
	Sources  []*source      `json:"sources"`

	// These four list the distinct values among the exported seats.
	Agents  []agent           `json:"agents"`
	Rewards []json.RawMessage `json:"reward_options"`
	Rules   []rules           `json:"rules"`
	Splits  []gym.Split       `json:"splits"`

	LeftOut      map[*reason]int `json:"left_out"` // seats
	InvalidTries int             `json:"invalid_tries_left_out"`

	listed         map[string]bool
	terms          []string     // the reward terms among a table's seats
	bargainedUnder map[int]bool // the rules of the rows from games of several seats
}

type source struct {
	Path     string `json:"path"`
	SHA256   string `json:"sha256,omitempty"` // absent for a pipe
	Episodes int    `json:"episodes"`
}

type agent struct {
	Name     string          `json:"name"`
	Settings json.RawMessage `json:"settings,omitempty"`
	Snapshot string          `json:"snapshot,omitempty"`
}

type rules struct {
	Game    string `json:"game"`
	Version int    `json:"version"`
	Hash    string `json:"hash"`
}

func newManifest(o Options) *Manifest {
	return &Manifest{
		Version: manifestVersion, Gym: gym.Release, Format: o.Format, Options: o,
		Labels: map[string]int{}, LeftOut: map[*reason]int{}, listed: map[string]bool{}, bargainedUnder: map[int]bool{},
	}
}

func (m *Manifest) sourceAt(path string) *source {
	if len(m.Sources) == 0 || m.Sources[len(m.Sources)-1].Path != path {
		m.Sources = append(m.Sources, &source{Path: path})
	}
	return m.Sources[len(m.Sources)-1]
}

// An origin is what the manifest keeps of an exported seat.
type origin struct {
	Agent    agent
	Reward   json.RawMessage
	Rules    rules
	Split    gym.Split
	Rendered bool
	Opposed  bool
}

func (s *seat) origin() origin {
	e := s.episode
	return origin{
		agent{s.Agent, s.Settings, s.Snapshot}, json.RawMessage(s.rewardOptions()),
		rules{e.Game, e.Run.RulesVersion, e.Run.RulesHash}, record.ScenarioSplit(e), s.rendered, len(e.Seats) > 1,
	}
}

// rewardOptions gives the sizes of the terms in the seat's reward, and any judge of its rubric, as JSON.
func (s *seat) rewardOptions() string {
	options, settings := map[string]any{}, gjson.ParseBytes(record.ScoredBy(s.episode))
	if terms, ok := settings.Get("reward").Value().(map[string]any); ok && s.Trainee {
		options = terms
	}
	for name, own := range settings.Get("own_rewards").Map() {
		if _, applies := s.RewardTerms[name]; applies { // a question is only about the seats under test
			options[name] = own.Value()
		}
	}
	if s.Judging != nil {
		options["judge"] = settings.Get("judge").Str
	}
	text, _ := json.Marshal(options) // it came from JSON
	return string(text)
}

// use counts an exported seat, and lists what is new in its origin.
func (m *Manifest) use(o origin) {
	m.Seats++
	if o.Rendered {
		m.Rendered++
	}
	if o.Opposed {
		m.bargainedUnder[o.Rules.Version] = true
	}
	if key := "agent " + o.Agent.Name + string(o.Agent.Settings) + o.Agent.Snapshot; !m.listed[key] {
		m.listed[key], m.Agents = true, append(m.Agents, o.Agent)
	}
	if key := "reward " + string(o.Reward); !m.listed[key] {
		m.listed[key], m.Rewards = true, append(m.Rewards, o.Reward)
	}
	if !slices.Contains(m.Rules, o.Rules) {
		m.Rules = append(m.Rules, o.Rules)
	}
	if !slices.Contains(m.Splits, o.Split) {
		m.Splits = append(m.Splits, o.Split)
	}
}

// add counts what became of one episode's seats.
func (m *Manifest) add(x *export) {
	m.InvalidTries += x.InvalidTries
	for _, term := range x.terms {
		if !slices.Contains(m.terms, term) {
			m.terms = append(m.terms, term)
		}
	}
	for _, why := range x.leftOut {
		m.LeftOut[why]++
	}
	for _, o := range x.used {
		m.use(o)
	}
	if x.good+x.bad > 0 {
		m.Labels["true"] += x.good
		m.Labels["false"] += x.bad
	}
}

// complete hashes the sources, and warns of a mixture that a trainer would take for one thing.
func (m *Manifest) complete(warn func(string)) {
	if len(m.Rewards) > 1 && !m.Options.isTable() { // in which opponents have no terms, and each term has a column
		warn(fmt.Sprintf("the rows' rewards were made with different reward options, so they are not on one scale: %s", m.Rewards))
	}
	if m.bargainedUnder[1] && m.bargainedUnder[2] {
		warn("the rows mix rules 1 and rules 2, whose briefs and rewards differ: choose one with --rules")
	}
	for i, a := range m.Rules {
		if slices.ContainsFunc(m.Rules[:i], func(b rules) bool { return a.Game == b.Game && a.Version != b.Version }) {
			warn(fmt.Sprintf("the rows of %s were scored by different versions of its rules", a.Game))
		}
	}
	for _, s := range m.Sources {
		if abort.Must(os.Stat(s.Path)).Mode().IsRegular() {
			s.hash()
		}
	}
}

func (s *source) hash() {
	file, hash := abort.Must(os.Open(s.Path)), sha256.New()
	defer file.Close()
	abort.Must(io.Copy(hash, file))
	s.SHA256 = hex.EncodeToString(hash.Sum(nil))
}
