package runner

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/record"
)

const (
	// maxErrorsInARow is how many of an agent's episodes may fail one after another, each after its retries.
	maxErrorsInARow = 8
	// errorWindow is the fewest recent episodes over which the share of errors is judged, so that one early
	// outage does not stop a long stage.
	errorWindow = 100
	// These are at fault where no seat is.
	theJudge, theReward = "the judge", "the reward"
)

// A Cutoff gives up on an agent whose calls keep failing, so that work does not burn through its episodes. A failure
// that will last, such as a wrong key, is enough at once.
type Cutoff struct {
	inARow map[string]int
	causes map[string]error // by the agents given up on
	// lineups are the sets of agents of which one must be whole for the work to go on.
	lineups [][]gym.Agent

	// Where errors are limited by their share:
	maxShare float64
	planned  int     // episodes in all
	batches  []batch // the recent ones
}

type batch struct{ episodes, errors int }

// InARow gives up on an agent after several errors in a row. The work goes on without it while some lineup is
// whole, and the episodes in play always finish.
func InARow(lineups ...[]gym.Agent) *Cutoff {
	return &Cutoff{inARow: map[string]int{}, causes: map[string]error{}, lineups: lineups}
}

// ByShare is for training, which needs whole batches: it ends the work at once when more than a share of the recent
// episodes are errors. Call [Cutoff.BeginBatch] before each batch.
func ByShare(maxShare float64, planned int) *Cutoff {
	return &Cutoff{maxShare: maxShare, planned: planned}
}

// BeginBatch opens a batch, and forgets those that the window no longer needs.
func (c *Cutoff) BeginBatch(episodes int) {
	c.batches = append(c.batches, batch{episodes: episodes})
	for c.recent().episodes-c.batches[0].episodes >= errorWindow {
		c.batches = c.batches[1:]
	}
}

func (c *Cutoff) recent() (sum batch) {
	for _, b := range c.batches {
		sum = batch{sum.episodes + b.episodes, sum.errors + b.errors}
	}
	return sum
}

// observe counts an episode. An error ends the work at once.
func (c *Cutoff) observe(e *gym.Episode) error {
	if e.Status == gym.StatusOK {
		for _, seat := range e.Seats {
			delete(c.inARow, seat.Agent)
		}
		delete(c.inARow, theJudge)
		delete(c.inARow, theReward)
		return nil
	}
	agent := theJudge
	if e.ErrorSeat != nil {
		agent = e.Seats[*e.ErrorSeat].Agent
	} else if e.ErrorKind == record.KindReward {
		agent = theReward
	}
	if c.batches != nil {
		return c.checkShare(agent, e)
	}
	c.inARow[agent]++
	switch {
	case c.gaveUpOn(agent):
	case model.Lasting(e.ErrorKind):
		c.causes[agent] = fmt.Errorf("stopped playing %s: %s", agent, e.Error)
	case c.inARow[agent] >= maxErrorsInARow:
		c.causes[agent] = fmt.Errorf("stopped playing %s after %d failed episodes in a row: %s", agent, maxErrorsInARow, e.Error)
	}
	return nil
}

// checkShare counts an error in the current batch, and returns why training must stop, if it must.
func (c *Cutoff) checkShare(agent string, e *gym.Episode) error {
	if model.Lasting(e.ErrorKind) {
		return fmt.Errorf("stopped, since %s cannot go on: %s", agent, e.Error)
	}
	current := &c.batches[len(c.batches)-1]
	current.errors++
	recent := c.recent()
	among := max(recent.episodes, min(errorWindow, c.planned))
	if float64(recent.errors) > c.maxShare*float64(among) {
		return fmt.Errorf("stopped: %d of %d episodes ended in an error, more than max_error_share = %g allows. The last, of %s: %s",
			recent.errors, among, c.maxShare, agent, e.Error)
	}
	if current.errors == current.episodes {
		return fmt.Errorf("stopped: all %d episodes of a batch ended in an error. The last, of %s: %s", current.errors, agent, e.Error)
	}
	return nil
}

func (c *Cutoff) gaveUpOn(name string) bool   { return c.causes[name] != nil }
func (c *Cutoff) gaveUp(agent gym.Agent) bool { return c.gaveUpOn(agent.Name()) }

func (c *Cutoff) over() bool {
	whole := func(lineup []gym.Agent) bool { return !slices.ContainsFunc(lineup, c.gaveUp) }
	return len(c.causes) > 0 && (c.gaveUpOn(theJudge) || c.gaveUpOn(theReward) || !slices.ContainsFunc(c.lineups, whole))
}

func (c *Cutoff) err() (err error) {
	for _, agent := range slices.Sorted(maps.Keys(c.causes)) {
		err = errors.Join(err, c.causes[agent])
	}
	return err
}
