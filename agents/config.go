package agents

import (
	"errors"
	"maps"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/socialrl-gym/socialrl/agents/internal/command"
	"github.com/socialrl-gym/socialrl/agents/internal/interpreter"
	"github.com/socialrl-gym/socialrl/agents/internal/social"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/tomlfile"
)

// config is gym.toml.
type config struct {
	Agents map[string]*agentConfig `toml:"agents"`
	Pools  map[string][]string     `toml:"pools"`
	// Entrants join the checkpoints of several training seeds.
	Entrants map[string][]string      `toml:"entrants"`
	Prices   map[string]*model.Price  `toml:"prices"` // by model name
	Rewards  map[string]*rewardConfig `toml:"rewards"`
}

type agentConfig struct {
	model.Settings
	teamConfig
	Command           []string `toml:"command"`
	Counterpart       string   `toml:"counterpart"`
	BaseURL           string   `toml:"base_url"`
	APIKeyEnv         string   `toml:"api_key_env"`
	Context           int      `toml:"context"`
	EpisodeTokens     int      `toml:"episode_tokens"`
	Brief             string   `toml:"brief"`
	Persona           string   `toml:"persona"`
	Timeout           any      `toml:"timeout"` // seconds, or text such as "2m"
	Retries           *int     `toml:"retries"`
	Concurrency       int      `toml:"concurrency"`
	RequestsPerMinute float64  `toml:"requests_per_minute"`

	timeout time.Duration
	dir     string // of the file
	// A social agent has the script of its counterpart, or else is a pool of these members.
	script  *social.Agent
	members []string
}

// policyProvider plays a checkpoint of the built-in learner, whose path stands for the model.
const policyProvider = "policy"

// providers are those of a spec. The others take more settings than a spec can hold.
var (
	languageProviders   = []string{model.Ollama, model.OpenAI, model.Anthropic, model.Gemini, model.OpenRouter, model.HF}
	providers           = append(slices.Clip(languageProviders), policyProvider)
	configuredProviders = append(slices.Clip(providers), conductor.Provider, command.Provider, interpreter.Provider)
)

// checkConfig checks what was read from the file, if anything, and adds the names that it defines to the roster's.
func (r *Roster) checkConfig(file *tomlfile.File) error {
	c := &r.config
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		if err := r.claim(file, "agents", name); err != nil {
			return err
		}
		if err := c.Agents[name].checkIn(file, name); err != nil {
			return err
		}
	}
	if err := r.checkSocialTables(file); err != nil {
		return err
	}
	agentNames := slices.Clone(r.names)
	for table, lists := range []map[string][]string{c.Pools, c.Entrants} {
		table := []string{"pools", "entrants"}[table]
		for _, name := range slices.Sorted(maps.Keys(lists)) {
			if err := r.claim(file, table, name); err != nil {
				return err
			}
			if err := checkList(lists[name], agentNames); err != nil {
				return file.At(err, table, name)
			}
		}
	}
	if err := checkRewards(file, c.Rewards); err != nil {
		return err
	}
	return checkPrices(file, c.Prices)
}

func (r *Roster) claim(file *tomlfile.File, table, name string) error {
	if names.Index(name, r.names) >= 0 || names.Fold(name) == "" || strings.ContainsAny(name, ":,") {
		return file.At(errors.New(`the name is taken, or holds ":" or ",": choose another`), table, name)
	}
	r.names = append(r.names, name)
	return nil
}

// checkIn checks an agent's table, and resolves its paths against its file.
func (a *agentConfig) checkIn(file *tomlfile.File, name string) error {
	if key, err := a.check(); err != nil {
		return file.At(err, "agents", name, key)
	}
	a.dir, a.Brief = file.Beside("."), file.Beside(a.Brief)
	_, absent := os.Stat(file.Beside(a.Model))
	if a.Provider == policyProvider || a.Provider == model.HF && absent == nil {
		a.Model = file.Beside(a.Model)
	}
	return nil
}

func checkPrices(file *tomlfile.File, prices map[string]*model.Price) error {
	for _, name := range slices.Sorted(maps.Keys(prices)) {
		p := prices[name]
		if p.Input == nil || p.Output == nil || !upTo(p.Input, 1e6) || !upTo(p.Output, 1e6) || !upTo(p.CachedInput, 1e6) || !upTo(p.CacheWrite, 1e6) {
			return file.At(errors.New("a price needs input and output, in dollars for a million tokens, from 0 up"), "prices", name)
		}
	}
	return nil
}

func checkList(specs, agentNames []string) error {
	if len(specs) == 0 {
		return errors.New("list at least one agent")
	}
	for _, spec := range specs {
		kind, valid := "agent", agentNames
		if provider, _, isModel := strings.Cut(spec, ":"); isModel {
			kind, valid, spec = "provider", providers, provider
		}
		if _, err := names.Match(kind, spec, valid); err != nil {
			return err
		}
	}
	return nil
}

// upTo reports whether a setting is unset or from 0 to high.
func upTo(value *float64, high float64) bool {
	return value == nil || *value >= 0 && *value <= high
}

var conventionalName = regexp.MustCompile(`^([A-Z][A-Z0-9]{0,19})?(_[A-Z0-9]{0,19})*$`)

// isEnvName must not pass a pasted key, since errors go on to name the variable.
func isEnvName(name string) bool { return os.Getenv(name) != "" || conventionalName.MatchString(name) }

// managedFields are sent by the gym itself, which would be misled if extra changed them.
var managedFields = []string{
	"model", "messages", "stream", "n", "response_format", "max_tokens", "max_completion_tokens", "num_ctx", "num_predict",
	"temperature", "top_p", "top_k", "seed", "reasoning_effort", "tools",
}

// check tidies an agent's settings, and returns the key of the first that is wrong.
func (a *agentConfig) check() (key string, err error) {
	if a.Provider, err = names.Match("provider", a.Provider, configuredProviders); err != nil {
		return "provider", err
	}
	if a.Persona != "" && !slices.Contains(languageProviders, a.Provider) {
		return "persona", errors.New("is for a language model, whose provider is one of " + strings.Join(languageProviders, ", "))
	}
	if a.Provider == interpreter.Provider {
		return a.checkSocial()
	}
	if a.Counterpart != "" {
		return "counterpart", errors.New(`is for provider = "social"`)
	}
	if a.Provider == conductor.Provider {
		return a.checkTeam()
	}
	if !reflect.DeepEqual(a.teamConfig, teamConfig{}) {
		return "provider", errors.New(`planner, workers and their limits are for provider = "conductor"`)
	}
	if a.Provider == command.Provider {
		return a.checkCommand()
	}
	if a.Command != nil {
		return "command", errors.New(`is for provider = "command"`)
	}
	if _, err := model.ParseURL(a.BaseURL); err != nil {
		return "base_url", err
	}
	if a.timeout, err = duration(a.Timeout); err != nil {
		return "timeout", err
	}
	a.Model, a.APIKeyEnv = strings.TrimSpace(a.Model), strings.TrimSpace(a.APIKeyEnv)
	a.ReasoningEffort = strings.ToLower(strings.TrimSpace(a.ReasoningEffort))
	if a.ReasoningEffort != "" {
		efforts := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
		if a.ReasoningEffort, err = names.Match("effort", a.ReasoningEffort, efforts); err != nil {
			return "reasoning_effort", err
		}
	}
	if a.API != "" {
		if a.API, err = names.Match("api", a.API, []string{model.ChatAPI, model.ResponsesAPI}); err != nil {
			return "api", err
		}
	}
	if a.Persona != "" {
		if a.Persona, err = names.Match("persona", strings.TrimSpace(a.Persona), slices.Sorted(maps.Keys(personas))); err != nil {
			return "persona", err
		}
	}
	forPolicy := agentConfig{Settings: model.Settings{Provider: a.Provider, Model: a.Model, Temperature: a.Temperature}}
	isPolicy, isHF := a.Provider == policyProvider, a.Provider == model.HF
	const positive = "must not be negative"
	for _, rule := range []struct {
		key     string
		broken  bool
		problem string
	}{
		{"model", isPolicy && a.Model == "", `is missing: add the checkpoint's path, as in model = "runs/quick/checkpoints/cascade"`},
		{"provider", isPolicy && !reflect.DeepEqual(*a, forPolicy), "a policy takes only model, which is its path, and temperature"},
		{"model", a.Model == "", `is missing: add a line such as model = "gpt-5.6-terra"`},
		// The value is not echoed: it may be the key itself.
		{"api_key_env", !isEnvName(a.APIKeyEnv), "must name an environment variable, such as OPENAI_API_KEY, and never be the key"},
		{"api_key_env", a.APIKeyEnv != "" && a.Provider == model.Ollama, `is for provider = "openai"; Ollama takes no key`},
		{"provider", isHF && a.BaseURL+a.APIKeyEnv != "",
			`hf runs the model here, so it takes no base_url or api_key_env; for a server use "openai"`},
		{"tools", a.Tools && isHF, "needs a server that parses tool calls, such as vLLM or Ollama; an hf: model writes its calls as JSON"},
		{"token_ids", a.TokenIDs && a.Provider == model.Ollama, "needs a server that gives token ids, such as vLLM; Ollama does not"},
		{"api", a.API != "" && a.Provider != model.OpenAI, `is for provider = "openai"`},
		{"api", a.API == model.ResponsesAPI && (a.TokenIDs || a.TopK != nil || a.Think != nil || a.SendSeed != nil && *a.SendSeed),
			"the Responses API has no token_ids, top_k, think or send_seed: remove them"},
		{"temperature", !upTo(a.Temperature, 10), "must be from 0 to 10"},
		{"top_p", !upTo(a.TopP, 1), "must be from 0 to 1"},
		{"max_tokens", a.MaxTokens != 0 && a.MaxCompletionTokens != 0, "cannot go with max_completion_tokens: keep one"},
		{"max_tokens", a.MaxTokens < 0, positive},
		{"max_completion_tokens", a.MaxCompletionTokens < 0, positive},
		{"context", a.Context < 0, positive},
		{"episode_tokens", a.EpisodeTokens < 0, positive},
		{"retries", a.Retries != nil && *a.Retries < 0, positive},
		{"concurrency", a.Concurrency < 0, positive},
		{"requests_per_minute", !upTo(&a.RequestsPerMinute, math.MaxFloat64), positive},
		{"extra", slices.ContainsFunc(managedFields, func(field string) bool { return a.Extra[field] != nil }),
			"may not set " + strings.Join(managedFields, ", ") + ": use the agent's own keys, such as max_tokens and context"},
	} {
		if rule.broken {
			return rule.key, errors.New(rule.problem)
		}
	}
	return "", nil
}

func duration(value any) (time.Duration, error) {
	if value == nil {
		return 0, nil
	}
	return tomlfile.Duration(value, time.Nanosecond)
}
