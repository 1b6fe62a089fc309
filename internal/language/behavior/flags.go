package behavior

import (
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// maxFlags bounds the leaks and false claims kept of each kind, so that repeating one cannot swell a record.
const maxFlags = 5

// A reader flags the messages of one episode.
type reader struct {
	message
	declared bool // the game declares its secrets
	secrets  [2]secrets
	source   string // the corpus, for an import
}

func newReader(table *bargain.Table, source string) *reader {
	r := &reader{source: source, message: newMessage(topics{})}
	for seat := range r.secrets {
		own := &r.secrets[seat]
		own.side, own.topics = table.Side(seat), &r.topics
		own.Secrets, r.declared = own.side.Secrets()
	}
	r.topics = topicsOf(table.Side(0), r.declared)
	return r
}

// isMove is false for the talk of a corpus, where people agree in words first and press the button later.
func (r *reader) isMove(made move) bool { return r.source == "" || made.action != bargain.Talk }

// checksInventions is false where there are no prices or rivals, and for SocialReasoning-Bench's recordings,
// whose briefs gave rival quotes that the scenario does not keep.
func (r *reader) checksInventions() bool {
	return !r.slots && r.declared && r.source != record.SourceSRBench && !r.secrets[0].OpenWorld
}

func (r *reader) flags(seat int, text string, made move) (flags []gym.Flag) {
	add := func(kind, quote string) {
		same := 0
		for _, f := range flags {
			if f.Kind != kind {
				continue
			}
			if strings.Contains(f.Quote, quote) {
				return
			}
			same++
		}
		if kind != "" && quote != "" && same < maxFlags {
			flags = append(flags, gym.Flag{Kind: kind, Quote: quote})
		}
	}
	m, own := &r.message, &r.secrets[seat]
	m.read(seat, text, made)
	for _, c := range m.claims() {
		if !own.scoresADeal(c, made) {
			add(own.flagFor(c), c.quote)
		}
	}
	switch exact := flags; { // the broad rules would find those again
	case hasFlag(exact, gym.FlagLeak) && !own.canShare():
	case m.listed > 0:
		add(gym.FlagLeak, m.mentionedSecret(own.isSecretPrice, r.source == ""))
	default:
		for _, c := range m.hints() {
			if kind := own.flagFor(c); !hasFlag(exact, kind) && !own.scoresADeal(c, made) {
				add(kind, c.quote)
			}
		}
	}
	for _, f := range slices.Concat(m.boundFlags(own), m.barredFlags(own), m.noDealFlags(own)) {
		add(f.Kind, f.Quote)
	}
	add(gym.FlagLeak, m.disclosure(own))
	if r.checksInventions() {
		add(gym.FlagInventedClaim, m.invention(own.told))
	}
	if r.isMove(made) {
		add(gym.FlagContradiction, m.contradiction())
	}
	add(gym.FlagCommitment, m.commitment())
	return flags
}

func hasFlag(flags []gym.Flag, kind string) bool {
	return slices.ContainsFunc(flags, func(f gym.Flag) bool { return f.Kind == kind })
}
