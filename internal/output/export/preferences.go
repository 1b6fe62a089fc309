package export

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	json "github.com/goccy/go-json"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// rounding is how far apart two equal rewards can be.
const rounding = 1e-9

// preferences is DPO. Among the seats with one start it pairs the best with the worst, the second best with the
// second worst, and so on. A pair's row is at the first reply in which they differ.
//
// A seat's partner can be anywhere in the files, so seats wait on disk until all are read.
type preferences struct {
	spool  *os.File // nil in any other format
	size   int64
	starts map[uint64]int // indexes into groups
	groups [][]location   // the candidates with one start
}

// A location finds a candidate in the spool.
type location struct {
	reward         float64
	offset, length int64
}

type candidate struct {
	Messages []message
	Tries    []try
	About    about
	Origin   origin
}

type preferenceRow struct {
	Prompt          []message `json:"prompt"`
	Chosen          []message `json:"chosen"`
	Rejected        []message `json:"rejected"`
	ChosenReward    decimal   `json:"chosen_reward"`
	RejectedReward  decimal   `json:"rejected_reward"`
	RejectedEpisode string    `json:"rejected_episode"`
	about                     // the chosen seat
}

func (f *preferences) close() {
	_ = f.spool.Close()
	_ = os.Remove(f.spool.Name())
}

// start hashes what must be the same for a difference in reward to be the seat's own doing. The prompt alone is
// not enough: it hides who the opponent is, and its secrets.
func (s *seat) start() uint64 {
	e := s.episode
	scenario := gjson.GetBytes(e.Scenario, "id").String()
	parts := []any{e.Game, e.Run.RulesVersion, scenario, s.index, e.Opener, e.MaxTurns, s.rewardOptions()}
	for i, other := range e.Seats {
		if i != s.index {
			parts = append(parts, other.Agent, []byte(other.Settings))
		}
	}
	if b := e.Branch; b != nil { // whose given turns are no choice of the seat's
		parts = append(parts, b.At, e.Group)
	}
	if e.Run.RulesVersion == 2 && e.Branch == nil { // these decide a counterpart's hidden type
		var settings record.Settings
		_ = json.Unmarshal(e.Run.Settings, &settings) // imports have none
		start, _, _ := settings.Place(e.Index)
		parts = append(parts, e.Run.Seed, string(e.Split), start)
	}
	if s.Mute || s.Deaf {
		parts = append(parts, s.Mute, s.Deaf)
	}
	if e.Run.Source != "" { // no two dialogues of a corpus are with the same person
		parts = append(parts, e.ID)
	}
	for _, segment := range s.Conversation[:s.tries[0].At] {
		parts = append(parts, segment.Content)
	}
	return draw.Seed(parts...)
}

func (x *export) addCandidate(s *seat) error {
	ok, err := x.read(s)
	if ok {
		x.candidates = append(x.candidates, s)
	}
	return err
}

func (f *preferences) open() {
	defer abort.Prefix("pairing needs a scratch file, whose folder TMPDIR names: ")
	f.spool = abort.Must(os.CreateTemp("", "gym-export-"))
	_ = os.Remove(f.spool.Name()) // where an open file can be removed, not even a kill leaves it behind
}

func (f *preferences) keep(candidates []*seat, withReasoning bool) error {
	for _, s := range candidates {
		text, err := json.Marshal(candidate{messagesOf(s.Conversation, withReasoning), s.tries, s.about(), s.origin()})
		if err != nil {
			return err
		}
		if _, err := f.spool.Write(text); err != nil {
			return fmt.Errorf("pairing needs room in the folder that TMPDIR names: %w", err)
		}
		start := s.start()
		i, known := f.starts[start]
		if !known {
			i = len(f.groups)
			f.starts[start], f.groups = i, append(f.groups, nil)
		}
		f.groups[i] = append(f.groups[i], location{*s.Reward, f.size, int64(len(text))})
		f.size += int64(len(text))
	}
	return nil
}

// write pairs the candidates, and counts each in the manifest as used or as left out.
func (f *preferences) write(w *rowWriter, m *Manifest) {
	for _, group := range f.groups {
		slices.SortStableFunc(group, func(a, b location) int { return cmp.Compare(b.reward, a.reward) })
		for ; len(group) > 1; group = group[1 : len(group)-1] {
			why := f.pair(group[0], group[len(group)-1], w, m)
			if why != nil {
				m.LeftOut[why] += 2
			}
		}
		if len(group) == 1 {
			m.LeftOut[alone]++
		}
	}
}

func (f *preferences) fetch(at location) (c candidate) {
	text := make([]byte, at.length)
	abort.Must(f.spool.ReadAt(text, at.offset))
	abort.On(json.Unmarshal(text, &c))
	return c
}

// pair writes the row of two seats, or says why they have none.
func (f *preferences) pair(high, low location, w *rowWriter, m *Manifest) *reason {
	if high.reward-low.reward <= m.Options.Margin+rounding {
		return tied
	}
	better, worse := f.fetch(high), f.fetch(low)
	fork, shared := 0, min(len(better.Messages), len(worse.Messages))
	for fork < shared && better.Messages[fork].same(worse.Messages[fork]) {
		fork++
	}
	switch {
	case fork == shared || better.Messages[fork].Role != "assistant":
		return noFork
	case !slices.Contains(better.Tries, try{At: fork, Legal: true}):
		return invalidBetter
	}
	m.use(better.Origin)
	m.use(worse.Origin)
	abort.On(w.write(preferenceRow{
		Prompt: better.Messages[:fork], Chosen: better.Messages[fork : fork+1], Rejected: worse.Messages[fork : fork+1],
		ChosenReward: decimal(high.reward), RejectedReward: decimal(low.reward), RejectedEpisode: worse.About.Episode, about: better.About,
	}))
	return nil
}
