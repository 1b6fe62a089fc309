package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

type planner interface {
	Ask(ctx context.Context, text string) (model.Reply, *gym.Usage, error)
}

type player struct {
	*Agent
	seating gym.Seating
	pool    []int
	task    *llm.Conversation // the game as a lone model would be told it, which every worker is given
	plans   *llm.Conversation // the planner's, with one reply for each workflow
	planner planner           // nil for a fixed workflow

	workflows []gym.Workflow
	tries     int
	badPlan   bool // the last try was refused for its plan, which the workers need not hear of
}

// Move plans and runs rounds until one's answer stands. In a game whose move is an answer, as in the paper, a bad plan
// gets no second try.
func (p *player) Move(ctx context.Context, view gym.View, refused string) (move gym.Move, err error) {
	defer func() { p.tries++ }()
	if reason := p.capReached(); reason != "" {
		return gym.Move{}, &gym.Invalid{Final: true, Reason: reason}
	}
	prompt := refusalPrompt(refused)
	if !p.badPlan || refused == "" {
		if p.badPlan {
			p.recordTry(gym.Move{})
		}
		told, err := p.task.Prompt(view, refused)
		if err != nil {
			return gym.Move{}, err
		}
		texts := make([]string, len(told))
		for i, segment := range told {
			texts[i] = segment.Content
		}
		prompt = taskPrompt(strings.Join(texts, "\n\n"))
	}
	actions := view.Actions()
	last, err := p.rounds(ctx, view.Turn(), prompt, actions)
	invalid, isInvalid := errors.AsType[*gym.Invalid](err)
	p.badPlan = isInvalid
	if isInvalid {
		invalid.Final = invalid.Final || actions[0].FreeText
	}
	if err != nil {
		return gym.Move{}, err
	}
	move, err = MoveOf(last, actions)
	p.recordTry(move)
	return move, err
}

// Remember implements [llm.Rememberer]. The team's first prompt tells all that has happened.
func (p *player) Remember(gym.View, llm.PastTry) error {
	p.SkipTry()
	return nil
}

// SkipTry counts a try that was given, so that later plans are matched with their own.
func (p *player) SkipTry() { p.tries++ }

// recordTry adds the seat's try to the task as the move alone: whatever else its writer said was for that workflow only.
func (p *player) recordTry(move gym.Move) {
	if move.Action == "" {
		p.task.Add("assistant", "(no move)")
	} else {
		p.task.AddMove(move, nil)
	}
}

// MoveOf reads a workflow's last step. An answer that was cut off is no answer, which is wrong and not illegal.
func MoveOf(last gym.Step, actions []gym.Action) (gym.Move, error) {
	switch {
	case last.Unusable == "":
		return reply.Parse(last.Reply, actions)
	case actions[0].FreeText:
		return gym.Move{Action: actions[0].Name}, nil
	}
	return gym.Move{}, &gym.Invalid{Reason: last.Unusable, Reply: last.Reply}
}

// rounds returns the step whose reply stands.
func (p *player) rounds(ctx context.Context, turn int, prompt string, actions []gym.Action) (last gym.Step, err error) {
	for round := 0; round <= p.Depth; round++ {
		if round > 0 && p.capReached() != "" {
			break
		}
		w, err := p.plan(ctx, prompt, round)
		_, isInvalid := errors.AsType[*gym.Invalid](err)
		if outOfTokens := isInvalid && w == nil; outOfTokens && round > 0 { // which ends recursion, as any other cap does
			break
		}
		if w != nil {
			w.Turn, w.Try, w.Round = turn, p.tries, round
			p.workflows = append(p.workflows, *w)
		}
		if err != nil {
			return last, err
		}
		if w.Steps == nil {
			break
		}
		if err := p.run(ctx, w.Steps, actions); err != nil {
			return last, err
		}
		last = w.Steps[len(w.Steps)-1]
		prompt = reviewPrompt(reply.WithoutThinking(last.Reply))
	}
	return last, nil
}

// plan returns a workflow if one was written, also with the [*gym.Invalid] that refuses it.
func (p *player) plan(ctx context.Context, prompt string, round int) (*gym.Workflow, error) {
	w := &gym.Workflow{Steps: slices.Clone(p.Fixed)}
	if p.planner == nil {
		return w, nil
	}
	if left := p.callsLeft(); left < MaxSteps {
		prompt += capPrompt(left)
	}
	answer, usage, err := p.planner.Ask(ctx, prompt)
	if err != nil {
		return nil, err
	}
	w.Planner = usage
	lists, err := parsePlan(reply.WithoutThinking(answer.Text))
	if err == nil {
		w.Steps, err = lists.Steps(p.pool, min(MaxSteps, p.callsLeft()))
	}
	switch {
	case answer.Unusable != "":
		w.Invalid = answer.Unusable
	case err != nil:
		w.Invalid = err.Error()
	case w.Steps == nil && round == 0:
		w.Invalid = "the lists are empty, and there is no result yet to keep"
	default:
		return w, nil
	}
	w.Steps = nil
	return w, &gym.Invalid{Reason: w.Invalid, Reply: answer.Text}
}

// run starts each step as soon as those that it sees are done. A worker's failure is an outage.
func (p *player) run(ctx context.Context, steps []gym.Step, actions []gym.Action) error {
	group, ctx := errgroup.WithContext(ctx)
	finish := make([]func() error, len(steps)) // each runs its step once, and makes later callers wait for that
	for i := range steps {
		step := &steps[i]
		step.Agent = p.Models[step.Worker].Name()
		finish[i] = sync.OnceValue(func() error {
			for _, earlier := range step.Access {
				if err := finish[earlier](); err != nil {
					return err
				}
			}
			var legal []gym.Action
			if i == len(steps)-1 {
				legal = actions
			}
			seed := draw.Seed(p.seating.Seed, len(p.workflows), i)
			answer, usage, err := p.Models[step.Worker].Consult(ctx, p.task, stepPrompt(steps, i), legal, seed)
			if err != nil {
				return fmt.Errorf("the worker %s: %w", step.Agent, err)
			}
			step.Reply, step.Unusable, step.Snapshot, step.Usage = answer.Text, answer.Unusable, answer.Snapshot, usage
			step.Reasoning = answer.Reasoning()
			return nil
		})
		group.Go(finish[i])
	}
	return group.Wait()
}

func (p *player) callsLeft() int {
	if p.MaxCalls == 0 {
		return maxFixedSteps
	}
	left := p.MaxCalls
	for _, w := range p.workflows {
		left -= len(w.Steps)
	}
	return left
}

// capReached says which cap rules out another round, or returns "".
func (p *player) capReached() string {
	switch _, spent := p.usage(); {
	case p.callsLeft() < max(1, len(p.Fixed)):
		return fmt.Sprintf("the episode's %d calls are used up", p.MaxCalls)
	case p.MaxCost > 0 && spent >= p.MaxCost:
		return fmt.Sprintf("the episode's $%g is spent", p.MaxCost)
	}
	return ""
}

// usage adds up the planner's and the workers' calls. Its Cost is nil if any had no price; spent is the cost of the rest.
func (p *player) usage() (total *gym.Usage, spent float64) {
	var sum llm.UsageSum
	for _, w := range p.workflows {
		sum.Add(w.Planner)
		for _, step := range w.Steps {
			sum.Add(step.Usage)
		}
	}
	return sum.Total(), sum.Spent
}

func (p *player) Leave(seat *gym.Seat) {
	_, seat.Settings, seat.Snapshot = p.Identity()
	seat.Usage, _ = p.usage()
	seat.Workflows, seat.Conversation = p.workflows, p.plans.Segments
}
