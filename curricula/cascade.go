package curricula

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/record/transfer"
)

// cascade trains one policy on one game after another. Each loop is validated on all games seen so far, and its
// best mean starts the next. A share of each step may replay the earlier games, or all the others.
func (t *training) cascade(ctx context.Context, s *stage, o *outcome) (err error) {
	if o.run.Order = t.begin(s).Order; o.run.Order == nil {
		if o.run.Order, err = s.ordering.order(s.games); err != nil {
			return err
		}
	}
	o.learnt = map[string]scores{}
	from := s.from
	for place, game := range o.run.Order {
		replayed := o.run.Order[:place]
		if s.ReplayAhead {
			replayed = slices.Concat(replayed, o.run.Order[place+1:])
		}
		mix := map[string]float64{game: 1}
		if len(replayed) > 0 && s.Replay > 0 {
			mix = evenly(replayed, s.Replay)
			mix[game] = 1 - s.Replay
		}
		l := &loop{
			stage: s, from: from, to: s.result, watched: o.run.Order[:place+1], game: game, offset: place * s.loopSteps(),
			mix: func(map[string]float64) map[string]float64 { return mix },
		}
		if place < len(s.games)-1 {
			l.to = t.ownCheckpoint(s.name+".after-"+game, l.watched, s.result.tom)
		}
		if err := t.train(ctx, l, o); err != nil {
			return err
		}
		learnt, err := t.scoreGames(ctx, l.to, []string{game}, gym.Test)
		if err != nil {
			return err
		}
		o.learnt[game], from = learnt[game], l.to
	}
	return nil
}

// The orders that are not a list of games.
const (
	orderComputed = "computed"
	orderAnti     = "anti-transfer"
	orderRandom   = "random"
)

// An ordering is a cascade's order, or the matrix that will give it.
type ordering struct {
	games    []string
	matrix   string // a CSV, which a stage of this run may yet have to write
	worst    bool
	identity string
}

func (o ordering) order(among []string) ([]string, error) {
	if o.games != nil {
		return o.games, nil
	}
	matrix, err := transfer.Read(o.matrix)
	if err != nil {
		return nil, err
	}
	if matrix, err = matrix.Part(among); err != nil {
		return nil, fmt.Errorf("%s: %w", o.matrix, err)
	}
	if o.worst {
		return matrix.Names(matrix.Worst()), nil
	}
	return matrix.Names(matrix.Best()), nil
}

func (c *curriculum) resolveOrdering(s *stage) {
	o := &s.ordering
	c.atStageKey(s, "order")
	rule, unknown := names.Match("order", s.Order[0], []string{orderComputed, orderAnti, orderRandom})
	switch notGame := abort.Catch(func() { c.gamesNamed(s.Order[:1], nil) }); {
	case len(s.Order) > 1 || notGame == nil:
		c.resolveGivenOrder(s)
	case unknown != nil:
		abort.On(fmt.Errorf("%w, or list the games", unknown))
	case rule == orderRandom: // by the seed alone, so that two cascades of one run can be compared
		o.games = draw.Sample(draw.Rand(draw.Seed(c.seed, orderRandom)), s.games, len(s.games))
	default:
		o.worst = rule == orderAnti
		c.resolveMatrix(s)
		return
	}
	o.identity = strings.Join(o.games, ", ")
	c.atStageKey(s, "matrix")
	abort.If(s.Matrix != "", "is only for a computed or an anti-transfer order: remove it")
}

// resolveGivenOrder takes the order's games for the stage's.
func (c *curriculum) resolveGivenOrder(s *stage) {
	listed := c.gamesNamed(s.Order, nil)
	abort.If(len(listed) < len(s.Order), "names a game twice")
	abort.If(s.Games != nil && !slices.Equal(listed, s.games), "must hold just the stage's games: leave games out")
	for _, name := range s.Order {
		s.ordering.games = append(s.ordering.games, c.gamesNamed([]string{name}, nil)...)
	}
	s.games = listed
}

// resolveMatrix finds a stage of this run, which is the last transfer stage unless told; RUN#STAGE; or a CSV.
func (c *curriculum) resolveMatrix(s *stage) {
	c.atStageKey(s, "matrix")
	o, reference := &s.ordering, strings.TrimPrefix(strings.TrimSpace(s.Matrix), "@")
	for _, earlier := range slices.Backward(c.stages) {
		if earlier.Kind != kindTransfer || reference != "" && names.Fold(reference) != names.Fold(earlier.name) {
			continue
		}
		for _, game := range s.games {
			abort.If(!slices.Contains(earlier.games, game),
				"the matrix of %s will have no row for %s: give this stage its games", earlier.name, game)
		}
		o.matrix, o.identity = filepath.Join(c.dir, earlier.matrixFile()), fmt.Sprint(names.Fold(s.Order[0]), " from ", earlier.name)
		return
	}
	if run, stage, ok := cutRun(reference); ok {
		dir, state := c.otherRun(run)
		wanted := func(s *runfolder.StageState) bool { return s.Matrix != "" && names.Fold(s.Name) == names.Fold(stage) }
		i := slices.IndexFunc(state.Stages, wanted)
		abort.If(i < 0, "%s has no finished transfer stage called %s", dir, stage)
		o.matrix = filepath.Join(dir, state.Stages[i].Matrix)
	} else {
		o.matrix = c.recipe.file.Beside(reference)
		abort.If(!runfolder.Exists(o.matrix), "this order needs a matrix: "+
			"add a transfer stage before this one, or name one as RUN#STAGE or as a CSV file that exists")
		stem, isTest := strings.CutSuffix(reference, testMatrix)
		abort.If(isTest, "an order may not be chosen on test scenarios: name %s.csv, the matrix on val", stem)
	}
	o.games = abort.Must(o.order(s.games))
	o.identity = strings.Join(o.games, ", ")
}
