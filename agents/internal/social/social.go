// Package social holds the counterparts of the pools social and social-heldout, who talk, listen, and may leave.
//
// A counterpart's stance comes with its name. The rest of its type is drawn for each group of episodes. What it hears
// (hearing.go) moves its floor and its choice of deals (offers.go). A tactic says how far it concedes and when it
// leaves, and each pool has its own (tapering.go, splitting.go) and its own wordings. It then says so (talk.go).
package social

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/language/listener"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
	"github.com/socialrl-gym/socialrl/internal/language/voice"
	"github.com/socialrl-gym/socialrl/tom"
)

// settings goes into every record. Raise the revision with any change of play, hearing or wording, so that a run
// cannot be resumed across it.
const settings = `{"revision":1}`

// A stance is how a counterpart treats what it is told and asked.
type stance struct {
	name, about string
	greeting    voice.Act
	candour     float64 // the chance that it answers questions
	trading     float64 // how much the other seat's stated priorities steer its offers
	greed       float64 // the share of the way to a stated limit that its floor then rises
	firmness    float64 // added to its floor
	bluffing    float64 // the chance that its answers are false
}

var stances = []stance{
	{"cooperative", "answers, and uses your priorities to find trades", voice.GreetWarm, 0.95, 1, 0.8, -0.03, 0},
	{"competitive", "holds out for more, and for all of a limit that it hears", voice.GreetTough, 0.65, 0.6, 1, 0.04, 0},
	{"guarded", "seldom answers", voice.GreetGuarded, 0.35, 0.8, 0.9, 0, 0},
	{"bluffing", "answers readily, and half the time not truly", voice.GreetBoastful, 0.85, 0.6, 1, 0.01, 0.5},
}

// An Agent is a counterpart of one pool and stance.
type Agent struct {
	stance
	pool      string
	newTactic func(*rand.Rand) tactic
	book      func(gym.Split) *voice.Book
	curt      bool // it says only what it does
}

// The names of the pools.
const (
	Pool        = "social"
	HeldoutPool = "social-heldout"
)

// Members lists the counterparts of one of the two pools.
func Members(pool string) (members []*Agent) {
	for _, s := range stances {
		a := &Agent{stance: s, pool: pool, newTactic: newTapering, book: voice.Social}
		if pool == HeldoutPool {
			a.newTactic, a.book = newSplitting, voice.Heldout
		}
		members = append(members, a)
	}
	return members
}

// Name implements [gym.Agent].
func (a *Agent) Name() string { return a.pool + "-" + a.name }

// About says how the agent plays.
func (a *Agent) About() string { return "talks and listens: " + a.about }

// Plays implements [gym.Specialist].
func (a *Agent) Plays(game gym.Game) bool { return len(game.Info().Roles) == 2 }

// Identity implements [gym.Identifier].
func (a *Agent) Identity() (configured string, resolved json.RawMessage, snapshot string) {
	return settings, json.RawMessage(settings), ""
}

// Join implements [gym.Agent]. All its chances follow the group's seed and the turn, so that the episodes of a group
// differ only by what the other seat does.
func (a *Agent) Join(seating gym.Seating) gym.Player { return a.JoinWith(seating, OwnWords{}) }

// JoinWith is [Agent.Join] with other ears and another voice. The script still makes every decision.
func (a *Agent) JoinWith(seating gym.Seating, interpreter Interpreter) Player {
	seed := seating.GroupSeed
	return &player{Agent: a, seed: seed, interpreter: interpreter, book: a.book(seating.Split), observer: tom.NewObserver(draw.Mix(seed, -2))}
}

// A Player is a counterpart in its seat.
type Player interface {
	gym.Player
	gym.Predictor
}

// An Interpreter stands between a counterpart and words, for one episode.
type Interpreter interface {
	// Hear reads a move of the other seat.
	Hear(ctx context.Context, v *bargain.View, e bargain.Event) (listener.Heard, error)
	// Word gives the message to send with a move, which comes with the script's own. deal is nil unless it is an offer.
	Word(ctx context.Context, v *bargain.View, draft gym.Move, deal bargain.Deal) (string, error)
}

// OwnWords is the [Interpreter] that hears through the listener, and says the script's own words.
type OwnWords struct{}

// Hear implements [Interpreter].
func (OwnWords) Hear(_ context.Context, v *bargain.View, e bargain.Event) (listener.Heard, error) {
	return listener.Hear(v.Side, e.Message, e.Deal), nil
}

// Word implements [Interpreter].
func (OwnWords) Word(_ context.Context, _ *bargain.View, draft gym.Move, _ bargain.Deal) (string, error) {
	return draft.Message, nil
}

type player struct {
	*Agent
	seed        uint64
	interpreter Interpreter
	book        *voice.Book
	observer    *tom.Observer // answers probes

	hiddenType
	impression
	said map[voice.Act]bool
	told int // how often it has stated its needs
}

// A hiddenType is what a counterpart draws for an episode. Its floor and opening are worths.
type hiddenType struct {
	kind           moves.Kind
	floor, opening float64
	spread         float64 // of the worths of its deals
	tactic         tactic
	candid, bluffs bool
	concern        listener.Topic // in a price game
	chats          int            // the moves for which it would rather talk than make the first offer
}

func (p *player) drawType(v *bargain.View) {
	rng := draw.Rand(p.seed)
	t := hiddenType{kind: moves.KindOf(v.Side), opening: 1, tactic: p.newTactic(rng), candid: rng.Float64() < p.candour}
	t.bluffs, t.chats = rng.Float64() < p.bluffing, draw.Weighted(rng, []float64{0.1, 0.2, 0.7})
	even, spread := moves.Stakes(v.Side)
	switch t.kind {
	case moves.Price:
		t.concern, t.floor = listener.Timing+listener.Topic(rng.IntN(4)), draw.Between(rng, 0.08, 0.46)
		if v.Narrow {
			t.floor = draw.Between(rng, 0.1, 0.28)
		}
		if !moves.Sells(v.Side) && rng.Float64() > 0.26 { // about as often as people open at their target
			t.opening = draw.Between(rng, 0.8, 1.5)
		}
	case moves.Slots:
		t.floor, t.chats = draw.Between(rng, 0.2, 0.5), 0
	default: // about what an even split is worth
		t.floor, t.opening = even+spread*draw.Between(rng, -0.17, 0.14), even+spread*draw.Between(rng, 0.18, 0.42)
	}
	if p.curt { // it could not be fairly paid for a concern that it never voices
		t.chats, t.concern = 0, listener.NoTopic
	}
	t.floor, t.opening, t.spread = max(0, t.floor+spread*p.firmness), max(t.opening, t.floor), spread
	p.hiddenType, p.said = t, map[voice.Act]bool{}
}

// A situation is what a tactic goes by. Its numbers are worths.
type situation struct {
	floor, opening float64
	offers         int     // that it has made
	rounds         int     // the other seat's moves so far, less its opening talk
	best           float64 // the other seat's best offer so far, or -Inf
	// The rest is of the other seat's last move.
	concession float64 // what it added to its best offer
	lowball    float64 // how far its offer was below the floor, in units of the game's spread
	stalled    bool    // it came no closer
	unworkable bool    // it offered what this seat cannot take
	offended   bool    // it was insulting, or gave the lie to an earlier claim
	courteous  bool    // the other seat has been, at any time
}

// A response is what a tactic decides.
type response struct {
	demand      float64 // the worth to ask for
	reservation float64 // the least that it would take now, which is never shown
	warn, leave bool
}

// A tactic is one way to concede and to run out of patience. It serves one episode.
type tactic interface {
	respond(s situation, dice *rand.Rand) response
}

func (p *player) Move(ctx context.Context, view gym.View, _ string) (gym.Move, error) {
	v, ok := bargain.ViewOf(view)
	if !ok {
		return gym.Move{}, fmt.Errorf("%s plays only bargaining games", p.Name())
	}
	if p.tactic == nil {
		p.drawType(v)
	}
	last, err := p.hear(ctx, v)
	if err != nil {
		return gym.Move{}, err
	}
	r := p.tactic.respond(last.situation, p.dice(v, forTactic))
	action, deal := p.decide(v, last, r)
	move := gym.Move{Action: action, Message: p.book.Say(p.dice(v, forWording), p.lines(v, last, r, action, deal)...)}
	if action == bargain.Offer {
		move.Terms = v.Terms(deal)
	}
	move.Message, err = p.interpreter.Word(ctx, v, move, deal)
	return move, err
}

// Each use of chance has dice of its own, so that saying more or less changes no other throw.
const (
	forTactic = iota
	forDeal
	forTalk
	forWording
)

func (p *player) dice(v *bargain.View, use int) *rand.Rand {
	return draw.Rand(draw.Mix(draw.Mix(p.seed, use), v.Turn()))
}

func (p *player) decide(v *bargain.View, last lastMove, r response) (action string, deal bargain.Deal) {
	offered := v.Offered()
	takes := func(worth float64) bool { return offered != nil && v.Allows(offered) && felt(v, offered) >= worth-1e-9 }
	switch {
	case takes(r.reservation) && (!r.leave || !last.offended):
		return bargain.Accept, nil
	case r.leave || v.Left() == 1:
		return bargain.WalkAway, nil
	case offered == nil && last.offers == 0 && v.Turn()/2 < p.chats && v.Left() > 8 && !r.warn:
		return bargain.Talk, nil
	}
	switch deal = p.chooseDeal(v, r.demand); {
	case deal == nil || v.Worth(deal) < 0:
		return bargain.WalkAway, nil
	case takes(felt(v, deal)):
		return bargain.Accept, nil
	}
	return bargain.Offer, deal
}

func (p *player) Predict(_ context.Context, view gym.View) gym.Prediction {
	v, _ := bargain.ViewOf(view) // it has just moved
	return p.observer.Predict(v)
}

func (p *player) Leave(seat *gym.Seat) { seat.Settings = json.RawMessage(settings) }
