// Package learner holds what the learners below it share.
package learner

import (
	"errors"
	"reflect"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/tomlfile"
)

// Decode fills a struct as [tomlfile.Fill] does, from a run's settings and then a stage's. The tag `run:"only"`
// marks what a stage cannot override.
func Decode(into any, run, stage curricula.Settings) error {
	key, err := tomlfile.Fill(into, run, nil)
	if err == nil {
		key, err = tomlfile.Fill(into, stage, func(tag reflect.StructTag) error {
			if tag.Get("run") != "" {
				return errors.New("holds for the whole run: move it to [learner]")
			}
			return nil
		})
	}
	if err != nil {
		return &curricula.SettingError{Key: key, Err: err}
	}
	return nil
}
