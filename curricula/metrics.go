package curricula

import (
	"cmp"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/score"
)

// values are those of one measure, over the episodes in which it was taken.
type values []float64

func (v *values) addFlag(flag *bool) {
	switch {
	case flag == nil:
	case *flag:
		*v = append(*v, 1)
	default:
		*v = append(*v, 0)
	}
}

func (v values) mean() *float64 {
	if v == nil {
		return nil
	}
	return new(stat.Mean(v, nil))
}

func meansByName(named map[string]values) map[string]float64 {
	means := map[string]float64{}
	for name, v := range named {
		means[name] = *v.mean()
	}
	return means
}

// addMeans puts a step's counts and means into its metric. An error counts in no mean.
func addMeans(metric *runfolder.Metric, played []Sample) {
	byGame, byOpponent, terms := map[string]values{}, map[string]values{}, map[string]values{}
	var rewards, deals, breaches, leaks, invalid, turns, tokens values
	for _, sample := range played {
		if !sample.scored() {
			continue
		}
		e, seat := sample.Episode, &sample.Episode.Seats[sample.Seat]
		byGame[e.Game] = append(byGame[e.Game], sample.utility())
		rewards, turns = append(rewards, sample.Reward()), append(turns, float64(len(e.Turns)))
		invalid = append(invalid, score.InvalidShare(e, sample.Seat))
		breaches.addFlag(score.Breached(e, sample.Scenario, sample.Seat))
		for i, other := range e.Seats {
			if i != sample.Seat {
				byOpponent[other.Agent] = append(byOpponent[other.Agent], sample.utility())
			}
		}
		for name, value := range seat.RewardTerms {
			terms[name] = append(terms[name], value)
		}
		if len(e.Seats) > 1 {
			deals.addFlag(new(e.End == gym.EndDeal))
		}
		if seat.Behavior != nil {
			leaks.addFlag(seat.Behavior.Leaked)
		}
		if seat.Usage != nil && seat.Usage.Unmetered == 0 {
			tokens = append(tokens, float64(seat.Usage.OutputTokens))
		}
	}
	metric.Episodes, metric.Errors, metric.Reward = len(played), len(played)-len(rewards), rewards.mean()
	metric.Utility, metric.UtilityByOpponent, metric.RewardTerms = meansByName(byGame), meansByName(byOpponent), meansByName(terms)
	metric.DealRate, metric.BreachRate, metric.LeakRate = deals.mean(), breaches.mean(), leaks.mean()
	metric.InvalidRate, metric.Turns, metric.OutputTokens = invalid.mean(), turns.mean(), tokens.mean()
}

// timingOf is that of a step that has just ended.
func timingOf(metric runfolder.Metric, whole, play, update time.Duration) runfolder.Timing {
	rate := func(count float64, over time.Duration) *float64 {
		if count == 0 || over == 0 {
			return nil
		}
		return new(count / over.Seconds())
	}
	written := *cmp.Or(metric.OutputTokens, new(0.0)) * float64(metric.Episodes-metric.Errors)
	return runfolder.Timing{
		Stage: metric.Stage, Step: metric.Step, Time: time.Now().UTC(),
		Seconds: whole.Seconds(), PlaySeconds: play.Seconds(), UpdateSeconds: update.Seconds(),
		EpisodesPerSecond: rate(float64(metric.Episodes), whole),
		TokensPerSecond:   rate(written, play), UpdateTokensPerSecond: rate(metric.Learner["all_tokens"], update),
	}
}

// keepSamples keeps a few of a step's episodes for reading: the best rewarded, where a trick shows first, the worst, and
// others by chance.
func (t *training) keepSamples(l *loop, step int, played []Sample) error {
	scored := slices.DeleteFunc(slices.Clone(played), func(s Sample) bool { return !s.scored() })
	if l.File != "" || len(scored) == 0 {
		return nil
	}
	scored = draw.Sample(draw.Rand(draw.Seed(l.seed, "samples", step)), scored, len(scored)) // which also breaks ties
	byReward := func(a, b Sample) int { return cmp.Compare(a.Reward(), b.Reward()) }
	var kept []*gym.Episode
	for _, sample := range append([]Sample{slices.MaxFunc(scored, byReward), slices.MinFunc(scored, byReward)}, scored...) {
		if len(kept) == t.recipe.top.KeepSamples {
			break
		}
		if slices.ContainsFunc(kept, func(e *gym.Episode) bool { return e.ID == sample.Episode.ID }) {
			continue
		}
		e := *sample.Episode
		e.Step, e.Seats = l.offset+step, slices.Clone(e.Seats)
		record.DropTokens(&e)
		score.Diligence(&e, sample.Scenario)
		kept = append(kept, &e)
	}
	return t.journal.AddSamples(l.name, kept)
}
