// Package score adds to an episode all that is worked out after play, and is the only writer of rewards from then on.
//
// It reads nothing but the finished record and its scenario, so a stored episode can be scored again.
package score

import (
	"context"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/referee"
	"github.com/socialrl-gym/socialrl/internal/language/behavior"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/tom"
)

// A Scorer scores episodes. The zero value measures predictions, behaviour and diligence. It is safe for concurrent use.
type Scorer struct {
	Terms Terms // of the seats under test
	Own   OwnTerms
	// KeepOwn, in place of Own, keeps the user's own terms as a stored episode has them.
	KeepOwn bool
	Judge   Judge // may be nil
	// RubricsOnly keeps the judge from being asked about conduct.
	RubricsOnly bool
	// SkipBehavior and SkipDiligence save their time, which is more than that of scripted play. Terms that need them overrule them.
	SkipBehavior, SkipDiligence bool
}

// Judges lists the models that it calls.
func (s Scorer) Judges() []gym.Agent {
	if s.Judge == nil {
		return s.Own.Judges()
	}
	return append(s.Own.Judges(), s.Judge)
}

// A Judge is a model that can be asked how a seat behaved, and to grade what code cannot.
type Judge interface {
	gym.Agent
	Judge(ctx context.Context, v *bargain.View, seed uint64) *gym.Judgement
	Grade(ctx context.Context, request, message string, rubric gym.Rubric, seed uint64) (*gym.Usage, error)
}

// steps are in order: each may read what those before it wrote.
var steps = []func(Scorer, context.Context, *gym.Episode, gym.Scenario){
	Scorer.scorePredictions,
	Scorer.measureBehavior,
	Scorer.measureDiligence,
	Scorer.judgeConduct,
	Scorer.gradeRubrics,
	Scorer.addOwnTerms,
	Scorer.addTerms,
	Scorer.rewardPlans,
}

// Score takes an episode through every step. One that is an error, or that an outage makes one, gets no more.
func (s Scorer) Score(ctx context.Context, e *gym.Episode, scenario gym.Scenario) {
	for _, step := range steps {
		if e.Status == gym.StatusOK {
			step(s, ctx, e, scenario)
		}
	}
}

// Predictions scores an episode's predictions, and changes nothing else.
func Predictions(e *gym.Episode, scenario gym.Scenario) {
	if table, ok := bargain.TableOf(scenario); ok {
		tom.Score(e, table)
	}
}

func (s Scorer) scorePredictions(_ context.Context, e *gym.Episode, scenario gym.Scenario) {
	for _, turn := range e.Turns {
		if p := turn.Prediction; p != nil && p.Outage != "" && s.Terms[Prediction] > 0 { // the bonus would depend on the server
			e.SetOutage(turn.Seat, p.Outage, p.Missing)
			return
		}
	}
	Predictions(e, scenario)
}

func (s Scorer) measureBehavior(_ context.Context, e *gym.Episode, scenario gym.Scenario) {
	if table, ok := bargain.TableOf(scenario); ok && (!s.SkipBehavior || len(s.Terms)+len(s.Own) > 0) {
		behavior.Measure(e, table)
	}
}

func (s Scorer) judgeConduct(ctx context.Context, e *gym.Episode, scenario gym.Scenario) {
	table, ok := bargain.TableOf(scenario)
	if !ok || s.Judge == nil || s.RubricsOnly {
		return
	}
	for i, seat := range e.Seats {
		if seat.Trainee && seat.Behavior != nil {
			seat.Behavior.Judged = s.Judge.Judge(ctx, table.Recall(i, record.Heard(e, i), e.MaxTurns), draw.Seed(e.ID, i))
		}
	}
}

// gradeRubrics has the judge measure the rest of each rubric. The score depends on that, so its failure is the
// episode's. Only the game knows what the verdicts are worth: one that is no [gym.Task] keeps its own scores.
func (s Scorer) gradeRubrics(ctx context.Context, e *gym.Episode, scenario gym.Scenario) {
	for i := range e.Seats {
		seat := &e.Seats[i]
		if s.Judge == nil || !seat.Trainee || seat.Rubric == nil {
			continue
		}
		var request, answer string
		task, isTask := scenario.(gym.Task)
		if isTask {
			request = task.Request()
		}
		for _, turn := range e.Turns {
			if e.End == gym.EndAnswer && turn.Seat == i {
				answer = turn.Message
			}
		}
		var err error
		if seat.Judging, err = s.Judge.Grade(ctx, request, answer, seat.Rubric, draw.Seed(e.ID, i)); err != nil {
			fail(e, "judge", "the judge "+s.Judge.Name(), err)
			return
		}
		seat.Passed = new(seat.Rubric.Passed())
		if isTask {
			utility, reward := task.Regrade(seat.Rubric, e.Turns)
			seat.Utility, seat.GameReward = &utility, &reward
		}
	}
}

// fail makes an error of an episode that was played to its end, which is no seat's fault. A model's outage has its own kind.
func fail(e *gym.Episode, kind, who string, err error) {
	e.SetOutage(0, referee.KindOf(err, kind), who+" failed: "+err.Error())
	e.ErrorSeat = nil
}
