package agents

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/tomlfile"
)

// AddDefaults reads the [agents] and [prices] tables of other TOML than gym.toml, such as a recipe, for the names that
// gym.toml does not define. Call it before asking for their agents. path names the text in errors.
//
// Such text is passed around, so its agents can only be language models, and cannot say where a key is sent.
func (r *Roster) AddDefaults(path string, text []byte) error {
	var more struct {
		Agents map[string]*agentConfig `toml:"agents"`
		Prices map[string]*model.Price `toml:"prices"`
	}
	file, err := tomlfile.ParsePart(path, text, &more)
	if err != nil {
		return err
	}
	if err := checkPrices(file, more.Prices); err != nil {
		return err
	}
	for name, price := range more.Prices {
		if names.Index(name, slices.Collect(maps.Keys(r.config.Prices))) < 0 {
			r.config.Prices[name] = price
		}
	}
	for _, name := range slices.Sorted(maps.Keys(more.Agents)) {
		agent := more.Agents[name]
		if _, err := names.Match("provider", agent.Provider, languageProviders); err != nil {
			return file.At(errors.New("must be a language model's: define any other agent in gym.toml"), "agents", name, "provider")
		}
		if agent.BaseURL+agent.APIKeyEnv != "" {
			return file.At(errors.New("base_url and api_key_env are only for gym.toml: move this table there"), "agents", name)
		}
		if err := agent.checkIn(file, name); err != nil {
			return err
		}
		if r.config.defines(name) {
			continue
		}
		if err := r.claim(file, "agents", name); err != nil {
			return err
		}
		r.config.Agents[name] = agent
	}
	return nil
}

// addMoreConfig is how the Python package seats its caller's functions, beside all that the caller's gym.toml defines.
func (r *Roster) addMoreConfig() error {
	if r.options.MoreConfig == "" {
		return nil
	}
	var more struct {
		Agents  map[string]*agentConfig  `toml:"agents"`
		Rewards map[string]*rewardConfig `toml:"rewards"`
	}
	file, err := tomlfile.Read(r.options.MoreConfig, &more)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(more.Agents)) {
		if r.claim(file, "agents", name) != nil {
			return fmt.Errorf(unusableName, name)
		}
		if err := more.Agents[name].checkIn(file, name); err != nil {
			return err
		}
		r.config.Agents[name] = more.Agents[name]
	}
	for _, name := range slices.Sorted(maps.Keys(more.Rewards)) {
		if !canNameReward(name, r.RewardNames()) {
			return fmt.Errorf(unusableName, name)
		}
		if key, err := more.Rewards[name].check(file); err != nil {
			return file.At(err, "rewards", name, key)
		}
		r.config.Rewards[name] = more.Rewards[name]
	}
	return nil
}

const unusableName = "the name of the function %s is too long, or the gym or gym.toml already uses it: rename the function"
