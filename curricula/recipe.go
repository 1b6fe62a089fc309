package curricula

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/textfile"
	"github.com/socialrl-gym/socialrl/internal/base/tomlfile"
)

//go:embed recipes/*.toml
var shipped embed.FS

// The kinds of stage. Those that follow one method have its name.
const (
	kindSFT      = string(SFT)
	kindPPO      = string(PPO)
	kindDistill  = string(Distill)
	kindTransfer = "transfer"
	kindCascade  = "cascade"
	kindEval     = "eval"
)

// builtinKind is the learner of a recipe that names none.
const builtinKind = "builtin"

// A Recipe is a curriculum as it was written. What its names stand for is checked by [Check] and [Train].
type Recipe struct {
	name, path, text string
	file             *tomlfile.File

	top        topKeys
	evaluation evaluationKeys
	kind       string // of the learner
	learner    Settings
	machine    Settings
	stages     []stageKeys
	outageWait time.Duration
	rates      rateKeys
}

type topKeys struct {
	Seed            uint64         `json:"seed"`
	Rules           int            `json:"rules" range:"1,2"`
	Games           []string       `json:"games"`
	Opponents       any            `json:"opponents"` // nil for the default pool of the rules
	Mute            bool           `json:"mute"`
	Deaf            bool           `json:"deaf"`
	Scenarios       string         `json:"scenarios"`
	Columns         []string       `json:"columns,omitempty"`
	Conductor       map[string]any `json:"conductor"`
	Judge           string         `json:"judge"`
	MaxTurns        int            `json:"max_turns" range:"2,10000"`
	Overlap         int            `json:"overlap" range:"0,100"`
	MaxErrorShare   float64        `json:"max_error_share" range:"0,1"`
	KeepSamples     int            `json:"keep_samples" range:"0,1000000"`
	KeepCheckpoints bool           `json:"keep_checkpoints"`
	OutageWait      any            `json:"outage_wait"`
	Reward          map[string]any `json:"reward"`
	Agents          map[string]any `json:"agents"` // these two are the roster's to read
	Prices          map[string]any `json:"prices"`
	Rates           map[string]any `json:"rates"`
	Evaluation      map[string]any `json:"evaluation"`
	Learner         map[string]any `json:"learner"`
	Stage           any            `json:"stage"`
}

type evaluationKeys struct {
	Val          int    `json:"val" range:"1,1000000"`
	Test         int    `json:"test" range:"1,1000000"`
	Seed         uint64 `json:"seed"`
	Opponents    any    `json:"opponents"`
	Scenarios    string `json:"scenarios"`
	KeepEpisodes bool   `json:"keep_episodes"`
}

// stageKeys are one [[stage]]. `for` lists the kinds that take a key, where "training" is all that train.
type stageKeys struct {
	Name  string   `json:"name"`
	Kind  string   `json:"kind" choose:"sft,ppo,grpo,transfer,cascade,distill,eval"`
	Games []string `json:"games"`
	From  string   `json:"from" for:"training,transfer"`

	Steps         int            `json:"steps" range:"1,100000000" for:"training"`
	Episodes      int            `json:"episodes" range:"1,1000000" for:"training"`
	ValidateEvery int            `json:"validate_every" range:"1," for:"training"`
	SaveEvery     int            `json:"save_every" range:"1," for:"training"`
	Keep          string         `json:"keep" choose:"best,last" for:"training"`
	Opponents     any            `json:"opponents" for:"training"`
	Tom           *bool          `json:"tom" for:"training"`
	Learner       map[string]any `json:"learner" for:"training"`
	Overlap       *int           `json:"overlap" range:"0,100" for:"ppo,grpo,cascade,distill"`
	EachGame      bool           `json:"each_game" for:"sft,ppo,grpo"`
	Benchmark     bool           `json:"benchmark" for:"training"`

	Teacher   any      `json:"teacher" for:"sft"`
	File      string   `json:"file" for:"sft"`
	MinReward *float64 `json:"min_reward" for:"sft"`

	CriticWarmup int `json:"critic_warmup" range:"0,100000000" for:"ppo,cascade"`
	Group        int `json:"group" range:"2,1000000" for:"grpo,cascade"`

	Method      string   `json:"method" choose:"ppo,grpo" for:"cascade"`
	Order       []string `json:"order" for:"cascade"`
	Matrix      string   `json:"matrix" for:"cascade"`
	Replay      float64  `json:"replay" range:"0,0.95" for:"cascade"`
	ReplayAhead bool     `json:"replay_ahead" for:"cascade"`

	Specialists []string `json:"specialists" for:"transfer"`
	Teachers    []string `json:"teachers" for:"distill"`
	MinShare    float64  `json:"min_share" range:"0,1" for:"distill"`
	MaxShare    float64  `json:"max_share" range:"0,1" for:"distill"`

	Agents   []string `json:"agents" for:"eval"`
	Against  []string `json:"against" for:"eval"`
	Baseline string   `json:"baseline" for:"eval"`

	file *tomlfile.File // narrowed to the stage
}

// Shipped lists the names of the recipes that come with the gym.
func Shipped() (list []string) {
	entries, _ := shipped.ReadDir("recipes") // it is embedded
	for _, entry := range entries {
		list = append(list, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return list
}

// ReadRecipe reads a TOML file, or the shipped recipe of that name if there is no such file.
func ReadRecipe(nameOrPath string) (*Recipe, error) {
	name, unknown := names.Match("recipe", nameOrPath, Shipped())
	if info, err := os.Stat(nameOrPath); unknown == nil && (err != nil || info.IsDir()) {
		text, _ := shipped.ReadFile("recipes/" + name + ".toml") // it is listed
		return parseRecipe(name, name, text)
	}
	text, err := textfile.Read(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s, and %w", nameOrPath, unknown)
	}
	if err != nil {
		return nil, err
	}
	return parseRecipe(strings.TrimSuffix(filepath.Base(nameOrPath), ".toml"), nameOrPath, text)
}

// String returns the recipe's TOML.
func (r *Recipe) String() string { return r.text }

func parseRecipe(name, path string, text []byte) (r *Recipe, err error) {
	r = &Recipe{
		name: name, path: path, text: string(text), kind: builtinKind,
		top:        topKeys{MaxErrorShare: 0.05, KeepSamples: 3, OutageWait: defaultOutageWait},
		evaluation: evaluationKeys{Val: 100, Test: 200},
	}
	var whole map[string]any
	if r.file, err = tomlfile.Parse(path, text, &whole); err != nil {
		return nil, err
	}
	if key, err := tomlfile.Fill(&r.top, whole, nil); err != nil {
		return nil, r.file.At(err, key)
	}
	if key, err := tomlfile.Fill(&r.evaluation, r.top.Evaluation, nil); err != nil {
		return nil, r.file.At(err, "evaluation", key)
	}
	if key, err := tomlfile.Fill(&r.rates, r.top.Rates, nil); err != nil {
		return nil, r.file.At(err, "rates", key)
	}
	if r.outageWait, err = tomlfile.Duration(r.top.OutageWait, 0); err != nil {
		return nil, r.file.At(err, "outage_wait")
	}
	r.learner = lowerKeys(r.top.Learner)
	if kind, ok := r.learner["kind"]; ok {
		r.kind = fmt.Sprint(kind)
		delete(r.learner, "kind")
	}
	if machine, ok := r.learner["machine"].(map[string]any); ok {
		r.machine = lowerKeys(machine)
		delete(r.learner, "machine")
	}
	tables, ok := r.top.Stage.([]map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s has no [[stage]]: `gym train quick --print` shows a recipe to start from", path)
	}
	for n, table := range tables {
		keys := stageKeys{file: r.file.Nth("stage", n)}
		if key, err := keys.fill(lowerKeys(table)); err != nil {
			return nil, keys.file.At(err, "stage", key)
		}
		if slices.ContainsFunc(r.stages, func(s stageKeys) bool { return names.Fold(s.Name) == names.Fold(keys.Name) }) {
			err := fmt.Errorf("an earlier stage is called %s too: give this one another name", keys.Name)
			return nil, keys.file.At(err, "stage", "name")
		}
		r.stages = append(r.stages, keys)
	}
	return r, nil
}

func lowerKeys(table map[string]any) map[string]any {
	lower := map[string]any{}
	for key, value := range table {
		lower[strings.ToLower(key)] = value
	}
	return lower
}

func (s *stageKeys) trains() bool { return s.Kind != kindTransfer && s.Kind != kindEval }

// method is how a stage that trains updates the learner.
func (s *stageKeys) method() Method {
	if s.Kind == kindCascade {
		return Method(s.Method)
	}
	return Method(s.Kind)
}

// A stage's name is also a folder's.
var stageName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,59}$`)

// fill reads a stage's table over the defaults of its kind, and returns the first key that is wrong.
func (s *stageKeys) fill(table map[string]any) (key string, err error) {
	if table["kind"] == nil {
		if key, err := tomlfile.Fill(s, table, nil); err != nil {
			return key, err
		}
		return "kind", errors.New("is missing: choose from sft, ppo, grpo, transfer, cascade, distill and eval")
	}
	if key, err := tomlfile.Fill(s, map[string]any{"kind": table["kind"]}, nil); err != nil {
		return key, err
	}
	s.Name, s.Steps, s.Episodes, s.ValidateEvery, s.Keep = s.Kind, 100, 256, 20, "best"
	s.Group, s.Method, s.Order, s.MinShare, s.MaxShare = 8, kindPPO, []string{orderComputed}, 0.1, 0.4
	if s.Kind == kindSFT {
		s.Keep = "last" // an imitation is not judged by its utility
	}
	if key, err := tomlfile.Fill(s, table, s.admit); err != nil {
		return key, err
	}
	s.Name, s.Learner = strings.ToLower(strings.TrimSpace(s.Name)), lowerKeys(s.Learner)
	if s.method() != GRPO {
		s.Group = 1
	}
	given := func(key string) bool { return table[key] != nil }
	partGroup := fmt.Sprintf("%d episodes do not make whole groups of %d: try %d", s.Episodes, s.Group, (s.Episodes/s.Group+1)*s.Group)
	const noTeacher = "is missing: name an agent to imitate, or give a file of episodes"
	for _, rule := range []struct {
		key     string
		broken  bool
		problem string
	}{
		{"name", !stageName.MatchString(s.Name), `may hold only letters, digits, "-" and "_", up to 60 of them`},
		{"name", names.Index(s.Name, []string{start, self, best}) >= 0, "is taken: choose another"},
		{"episodes", s.Episodes%s.Group != 0, partGroup},
		{"group", given("group") && s.method() != GRPO, `is for method = "grpo"`},
		{"critic_warmup", s.CriticWarmup > 0 && s.method() != PPO, "is for PPO: GRPO has no critic"},
		{"teacher", s.Kind == kindSFT && s.Teacher == nil && s.File == "", noTeacher},
		{"opponents", s.File != "" && given("opponents"), "has no use with a file, whose episodes are already played"},
		{"specialists", s.Kind == kindTransfer && s.Specialists == nil, "is missing: name a stage with each_game = true"},
		{"teachers", s.Kind == kindDistill && s.Teachers == nil, "is missing: name a stage with each_game = true"},
		{"replay_ahead", s.ReplayAhead && s.Replay == 0, "has no use without replay: give that a share, such as 0.5"},
		{"min_share", s.MinShare > s.MaxShare, "is above max_share"},
		{"agents", s.Kind == kindEval && s.Agents == nil, `is missing: list agents, and stages as "@NAME"`},
	} {
		if rule.broken {
			return rule.key, errors.New(rule.problem)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if text := strings.TrimSpace(fmt.Sprint(table[key])); text == "" || text == "[]" {
			return key, errors.New("is empty: give it a value, or leave it out")
		}
	}
	return "", nil
}

func (s *stageKeys) admit(tag reflect.StructTag) error {
	kinds, limited := tag.Lookup("for")
	kinds = strings.ReplaceAll(kinds, "training", "sft,ppo,grpo,cascade,distill")
	if limited && !slices.Contains(strings.Split(kinds, ","), s.Kind) {
		return fmt.Errorf("is not for a stage of kind %s, only for %s: remove it", s.Kind, strings.ReplaceAll(kinds, ",", ", "))
	}
	return nil
}
