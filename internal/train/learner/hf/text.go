package hf

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/agent/trained"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/reply"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/score"
)

// How many episodes of each game a new tokenizer is made from. Rules 2 have many more sentences, each of them rare.
const (
	textEpisodes       = 300
	socialTextEpisodes = 1200
	tracedOneIn        = 3
	refusedEpisodes    = 300
)

func wordsMatter(game gym.Game) bool { return trained.RulesOf(game) == 2 && !plan.OneSeat(game) }

// tokenizerText gives the texts of each conversation that a new tokenizer is made from.
func tokenizerText(ctx context.Context, setup curricula.Setup, brief *llm.Template) (all [][]string, err error) {
	for _, game := range setup.Games {
		n, traced := textEpisodes, 0
		if wordsMatter(game) {
			n, traced = socialTextEpisodes, socialTextEpisodes/tracedOneIn
		}
		conversations, err := sampleConversations(ctx, game, setup, brief, n, traced)
		if err != nil {
			return nil, err
		}
		for _, conversation := range conversations {
			texts := []string{}
			for _, segment := range conversation {
				texts = append(texts, segment.Content)
			}
			all = append(all, texts)
		}
		if wordsMatter(game) {
			all = append(all, refusals(game))
		}
	}
	return all, nil
}

// refusals gives what a seat is told after a reply with no move, and after an offer that was meant for another scenario.
// No script is ever refused, and spelt out in bytes these would be most of a learner's tokens.
func refusals(game gym.Game) (texts []string) {
	var stray json.RawMessage
	for i := range refusedEpisodes {
		state, _ := game.Draw(gym.Train, 0, i).Start(plan.OrFirstSeat(game.Info().Openers)[0], game.Info().MaxTurns)
		seat, _ := state.Next()
		view, ok := bargain.ViewOf(state.View(seat))
		if !ok {
			return nil
		}
		_, noMove := reply.Parse("", view.Actions())
		for _, err := range []error{noMove, view.Check(gym.Move{Action: bargain.Offer, Terms: stray})} {
			if err != nil {
				texts = append(texts, llm.NewConversation(nil, gym.Seating{}).Refusal(err.Error(), view))
			}
		}
		if deals := len(view.Worths()); deals > 0 { // prices are not listed, and any is legal
			stray = view.Terms(view.Deal(i % deals))
		}
	}
	return texts
}

// sampleConversations has scripted agents play n train scenarios, and gives them as a model would have. The first
// of them, as many as traced, have theory-of-mind traces.
func sampleConversations(
	ctx context.Context, game gym.Game, setup curricula.Setup, brief *llm.Template, n, traced int,
) (all [][]gym.Segment, err error) {
	defer abort.To(&err)
	tested, opponents := scriptedPlayers(game)
	for i := range n {
		job := abort.Must(plan.New(plan.Spec{
			Source: plan.FromRecipe, Games: []gym.Game{game}, Split: gym.Train, MaxTurns: setup.MaxTurns,
			Rules:    max(1, trained.RulesOf(game)),
			Entrants: plan.Solo(tested[i/len(opponents)%len(tested)]), Opponents: opponents, Scorer: score.Scorer{SkipBehavior: true},
		})).At(i)
		e := abort.Must(job.Play(ctx))
		for _, seat := range job.Tested {
			if i < traced {
				llm.AddTraces(e, job.Scenario(), seat, agents.Tracer(e.Seats[seat]))
			}
			conversation := abort.Must(llm.Transcribe(e, job.Scenario(), seat, brief, i < traced))
			if setup.Plans && conversation != nil {
				conversation = conductor.Rehearse(ctx, uint64(i), conversation[0].Content+"\n\n"+conversation[1].Content)
			}
			all = append(all, conversation)
		}
	}
	return all, nil
}

// scriptedPlayers gives those that take turns under test, and their opponents. In a game of one seat the best that there is plays.
func scriptedPlayers(game gym.Game) (tested, opponents []gym.Agent) {
	roster := abort.Must(agents.NewRoster(agents.Options{}))
	pool := abort.Must(roster.Pool("default"))
	switch solvable, ok := game.(gym.Solvable); {
	case ok:
		pool = []gym.Agent{solvable.ReferenceAgent()}
	case plan.OneSeat(game):
		pool = []gym.Agent{abort.Must(roster.Agent("idle"))}
	case wordsMatter(game):
		diplomats := slices.Repeat(abort.Must(roster.Pool("diplomat")), 4*len(pool))
		return append(diplomats, pool...), abort.Must(roster.Pool("social"))
	}
	return pool, pool
}
