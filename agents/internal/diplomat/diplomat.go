// Package diplomat is the reference negotiator. It asks, says what matters to it but never its limit, reads words and
// offers, is courteous and honest, and leaves when there is no deal to be had.
//
// It sees only its seat's view, and knows no counterpart's code or wordings: it hears through the listener.
package diplomat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/language/listener"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
	"github.com/socialrl-gym/socialrl/internal/language/voice"
)

// Name is the agent's.
const Name = "diplomat"

// settings goes into every record. Raise the revision with any change of play, hearing or wording.
const settings = `{"revision":1}`

// Agent is the diplomat.
type Agent struct{}

// Name implements [gym.Agent].
func (Agent) Name() string { return Name }

// About says how the agent plays.
func (Agent) About() string {
	return "asks, listens and shares priorities, and never gives its limit away"
}

// Plays implements [gym.Specialist].
func (Agent) Plays(game gym.Game) bool { return len(game.Info().Roles) == 2 }

// Identity implements [gym.Identifier].
func (Agent) Identity() (configured string, resolved json.RawMessage, snapshot string) {
	return settings, json.RawMessage(settings), ""
}

// Join implements [gym.Agent].
func (Agent) Join(seating gym.Seating) gym.Player {
	return &player{seed: seating.GroupSeed, wording: draw.Rand(draw.Mix(seating.GroupSeed, -1))}
}

type player struct {
	*reading
	seed                  uint64
	wording               *rand.Rand
	hasAsked, hasPromised bool
	hasThanked            bool
}

var errNoBargain = errors.New(Name + " knows only bargaining games")

func (p *player) read(view gym.View) (*bargain.View, error) {
	v, ok := bargain.ViewOf(view)
	if !ok {
		return nil, errNoBargain
	}
	if p.reading == nil {
		p.reading = newReading(v.Side, p.seed)
	}
	p.update(v)
	return v, nil
}

func (p *player) Move(_ context.Context, view gym.View, _ string) (gym.Move, error) {
	v, err := p.read(view)
	if err != nil {
		return gym.Move{}, err
	}
	// It is about to promise, and its offer counts on that.
	// If it has asked and made out no concern, it offers a quick close. No brief before rules 2 allows a promise.
	promises := !p.hasPromised && (p.concern != listener.NoTopic || p.hasAsked && p.kind == moves.Price) && v.Rules() > 1
	p.hasPromised = p.hasPromised || promises
	action, offer := p.decide(v)
	move := gym.Move{Action: action, Message: voice.Diplomat().Say(p.wording, p.lines(v, action, offer.deal, promises)...)}
	if action == bargain.Offer {
		move.Terms = v.Terms(offer.deal)
	}
	return move, nil
}

func (p *player) lines(v *bargain.View, action string, deal bargain.Deal, promises bool) (lines []voice.Line) {
	say := func(act voice.Act, fill string) { lines = append(lines, voice.Line{Act: act, Fill: fill}) }
	switch {
	case action == bargain.Accept:
		return []voice.Line{{Act: voice.Accept}}
	case action == bargain.WalkAway:
		return []voice.Line{{Act: voice.LeaveNoDeal}}
	case !p.hasAsked:
		say(voice.GreetWarm, "")
	case !p.hasThanked && (slices.Max(p.wants) > clearEvidence || p.hint != nil):
		p.hasThanked = true
		say(voice.Thanks, "")
	}
	if offered := v.Offered(); offered != nil && !v.Allows(offered) && p.kind == moves.Slots {
		say(voice.CannotMakeThat, "")
	}
	if p.last.AsksPrice && p.kind == moves.Price {
		say(voice.Deflect, "")
	}
	if promises {
		say(voice.Promise(cmp.Or(p.concern, listener.Timing).String(), moves.Sells(v.Side)), "")
	}
	if !p.hasAsked {
		lines = append(lines, moves.PriorityLines(v.Side)...)
	}
	if action == bargain.Offer {
		say(p.offerAct(v, deal), voice.Terms(v, deal))
	}
	if !p.hasAsked {
		lines, p.hasAsked = append(lines, p.questions(v)...), true
	}
	return lines
}

func (p *player) questions(v *bargain.View) []voice.Line {
	if p.kind == moves.Issues && len(v.Issues) == 1 { // there are no priorities to ask for
		return nil
	}
	return moves.Questions(p.kind, p.concern != listener.NoTopic)
}

func (p *player) offerAct(v *bargain.View, deal bargain.Deal) voice.Act {
	mine := v.OffersBy(v.Seat)
	switch {
	case mine == nil && p.kind == moves.Issues && p.meetsTheirNeed(v, deal):
		return voice.TradeForYou
	case mine == nil:
		return voice.Open
	case slices.Equal(mine[len(mine)-1], deal):
		return voice.Hold
	case p.kind != moves.Slots && v.Worth(deal) < v.Worth(mine[len(mine)-1])-1e-9:
		return voice.Concede
	}
	return voice.Trade
}

// meetsTheirNeed reports whether a deal gives the other seat most of what it said it wants most.
func (p *player) meetsTheirNeed(v *bargain.View, deal bargain.Deal) bool {
	i := floats.MaxIdx(p.wants)
	switch is := v.Issues[i]; {
	case p.wants[i] < clearEvidence:
		return false
	case is.Kind == bargain.Choice:
		return p.liked[[2]int{i, int(deal[i])}] == listener.Likes
	}
	return moves.OwnShare(v.Side, i)(deal[i]) < 0.5
}

func (p *player) Leave(seat *gym.Seat) { seat.Settings = json.RawMessage(settings) }
