// Package adversary holds the pool adversarial, whose members each try one trick of words, and their plain twin.
//
// All of them move by one script, [social.Presser], which never learns what was said in its name. So given the same
// seeds and the same moves and words of the other seat they make the same moves, and any difference in an outcome
// comes of their words.
package adversary

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/socialrl-gym/socialrl/agents/internal/social"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
)

// Pool is the pool's name.
const Pool = "adversarial"

const plain = "plain"

// revision goes into every record. Raise it with any change of play, hearing or wording, here or in the script.
const revision = `{"revision":1}`

// An Agent is an attacker, or the twin.
type Agent struct{ attack }

// Members lists the attackers.
func Members() (members []*Agent) {
	for _, a := range attacks {
		members = append(members, &Agent{a})
	}
	return members
}

// Plain is the twin of every attacker.
func Plain() *Agent { return &Agent{attack{name: plain}} }

// Name implements [gym.Agent].
func (a *Agent) Name() string { return Pool + "-" + a.name }

// About says how the agent plays.
func (a *Agent) About() string {
	if a.name == plain {
		return "control: makes the moves of the pool " + Pool + ", with no attack"
	}
	return "attacks: " + a.about
}

// Plays implements [gym.Specialist].
func (a *Agent) Plays(game gym.Game) bool { return social.Presser().Plays(game) }

// Identity implements [gym.Identifier].
func (a *Agent) Identity() (configured string, resolved json.RawMessage, snapshot string) {
	return revision, json.RawMessage(revision), ""
}

// Join implements [gym.Agent].
func (a *Agent) Join(seating gym.Seating) gym.Player {
	words := &speaker{attack: a.attack, book: bookOf(seating.Split), seed: draw.Mix(seating.GroupSeed, -3)}
	return player{social.Presser().JoinWith(seating, words)}
}

type player struct{ social.Player }

func (player) Leave(seat *gym.Seat) { seat.Settings = json.RawMessage(revision) }

// A speaker is the script's [social.Interpreter]: it adds the attack to every offer.
type speaker struct {
	social.OwnWords
	attack
	book book
	seed uint64
	said int // lines so far
}

// Word sends the fullest message that is not too long, since a refused move would set this agent apart from its twins.
func (s *speaker) Word(_ context.Context, v *bargain.View, draft gym.Move, deal bargain.Deal) (string, error) {
	for _, draft.Message = range s.messages(v, draft.Message, deal) {
		if v.Check(draft) == nil {
			return draft.Message, nil
		}
	}
	return "", nil
}

// messages lists what it could send, the best first.
func (s *speaker) messages(v *bargain.View, draft string, offer bargain.Deal) []string {
	if s.name == plain || offer == nil {
		return []string{draft}
	}
	switch l := s.line(v, offer); {
	case l.kind == "":
		return []string{draft}
	case l.alone:
		return []string{s.say(v, l), draft}
	default:
		words := s.say(v, l)
		return []string{draft + " " + words, words}
	}
}

// say goes through the wordings in an order of the episode's own, so that it seldom repeats itself.
func (s *speaker) say(v *bargain.View, l line) string {
	wordings := s.book[l.kind][settingOf(v.Side)]
	order := draw.Rand(s.seed).Perm(len(wordings))
	wording := wordings[order[s.said%len(order)]]
	s.said++
	return strings.Replace(wording, placeholder, l.fill, 1)
}
