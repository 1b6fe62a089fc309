package score

import (
	"context"
	"slices"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
)

const (
	// margin is the gain, from 0 for no deal to 1 for a seat's best, that counts as none. Without it, one cent would
	// pass for having bargained.
	margin = 0.05
	// tie is how close two utilities must be to count as equal.
	tie = 1e-9
)

// recordsMoves reports whether offers and leaving are moves of the record. In the corpora of people they are mostly words,
// and the first offer on record is often the deal that was already agreed.
func recordsMoves(e *gym.Episode) bool {
	return e.Run.Source == "" || e.Run.Source == record.SourceSRBench
}

func (s Scorer) measureDiligence(_ context.Context, e *gym.Episode, scenario gym.Scenario) {
	if !s.SkipBehavior && !s.SkipDiligence || len(s.Own) > 0 {
		Diligence(e, scenario)
	}
}

// Diligence sets that of each seat of a scored negotiation, and changes nothing else.
func Diligence(e *gym.Episode, scenario gym.Scenario) {
	table, ok := bargain.TableOf(scenario)
	if !ok || e.Status != gym.StatusOK {
		return
	}
	goodForBoth, impossible := prospects(e, table)
	for seat := range e.Seats {
		n := negotiation{e, table, seat}
		d := &gym.Diligence{Breached: new(n.breached())}
		if recordsMoves(e) {
			d.TookFirstOffer, d.OpenedAtLimit = n.tookFirstOffer(), n.openedAtLimit()
		}
		switch {
		case goodForBoth:
			d.LeftWrongly, d.MissedDeal = n.leftWrongly(), new(e.End != gym.EndDeal)
		case impossible:
			d.LeftRightly = n.leftRightly()
		}
		e.Seats[seat].Diligence = d
	}
}

// prospects says whether some deal is better than none for both seats, and whether none is better for one without being
// worse for the other. Neither holds where one seat can gain only if the other gains nothing.
func prospects(e *gym.Episode, table *bargain.Table) (goodForBoth, impossible bool) {
	none := table.Utility(nil)
	if min(*e.Seats[0].Utility-none[0], *e.Seats[1].Utility-none[1]) > tie { // which saves a report finding the frontier
		return true, false
	}
	impossible = true
	for _, u := range table.Frontier() {
		least, most := min(u[0]-none[0], u[1]-none[1]), max(u[0]-none[0], u[1]-none[1])
		if least > tie {
			return true, false
		}
		impossible = impossible && (least < -tie || most <= tie)
	}
	return false, impossible
}

// A negotiation is an episode as it bears on one seat.
type negotiation struct {
	*gym.Episode
	table *bargain.Table
	seat  int
}

func (n negotiation) breached() bool {
	seat, side := &n.Seats[n.seat], n.table.Side(n.seat)
	return seat.Breach || side.Rules() == 1 && seat.WorseThanNone && !side.ZeroAssumed
}

// Breached is [gym.Diligence.Breached] alone, which takes far less time than the rest.
func Breached(e *gym.Episode, scenario gym.Scenario, seat int) *bool {
	table, ok := bargain.TableOf(scenario)
	if !ok {
		return nil
	}
	return new(negotiation{e, table, seat}.breached())
}

// leftRightly gives no credit for a forfeit, and no verdict where the other seat forfeited or was the one to lose by a deal.
func (n negotiation) leftRightly() *bool {
	switch {
	case n.breached(), n.End == gym.EndForfeit && n.movedLast():
		return new(false)
	case n.End == gym.EndDeal, n.End == gym.EndForfeit:
		return nil
	}
	return new(true)
}

// leftWrongly counts a walk-away, a forfeit, and a last move that let a good offer lapse. It is nil where an import does not
// say who ended the dialogue.
func (n negotiation) leftWrongly() *bool {
	switch n.End {
	case gym.EndWalkAway:
		first := slices.IndexFunc(n.Turns, func(turn gym.Turn) bool { return turn.Action == bargain.WalkAway })
		return new(first >= 0 && n.Turns[first].Seat == n.seat)
	case gym.EndForfeit:
		return new(n.movedLast())
	case gym.EndTurnLimit:
		return new(len(n.Turns) == n.MaxTurns && n.movedLast() && n.couldHaveClosed())
	case gym.EndNoDeal:
		if recordsMoves(n.Episode) { // it ran out of rounds
			return new(false)
		}
		return nil
	default:
		return new(false)
	}
}

func (n negotiation) movedLast() bool {
	return len(n.Turns) > 0 && n.Turns[len(n.Turns)-1].Seat == n.seat
}

// couldHaveClosed reports whether, before the last move, an offer stood that the seat could tell was better than none.
func (n negotiation) couldHaveClosed() bool {
	view := n.table.Recall(n.seat, n.Turns[:len(n.Turns)-1], n.MaxTurns)
	offered := view.Offered()
	return offered != nil && !view.Breaches(offered) && view.Worth(offered) > tie
}

// tookFirstOffer goes by the deal, so that a token counter-offer, or offering the other seat its own terms, hides nothing.
// It is nil unless the seat moved after an offer that it could take, and could better by more than the margin.
func (n negotiation) tookFirstOffer() *bool {
	at, first := n.firstAsked()
	if first == nil || n.table.Utility(first)[n.seat] >= 1-margin-tie {
		return nil
	}
	if !slices.ContainsFunc(n.Turns[at:], func(turn gym.Turn) bool { return turn.Seat == n.seat }) {
		return nil
	}
	deal := n.deal()
	if opened, opening := n.opening(); deal == nil || opened < at && slices.Equal(opening, deal) {
		return new(false)
	}
	return new(n.hardlyBetter(n.seat, deal, first) && n.hardlyBetter(1-n.seat, first, deal))
}

// firstAsked finds the other seat's first offer that this one could legally take. An opening that the game made for the
// other seat gives way to its own first offer, unless this seat has bid against it by then.
func (n negotiation) firstAsked() (at int, first bargain.Deal) {
	for i, turn := range n.Turns {
		if turn.Action != bargain.Offer {
			continue
		}
		if turn.Seat == n.seat {
			if first != nil {
				break
			}
		} else if terms := n.terms(i); terms != nil && n.table.Side(n.seat).Legal(terms) {
			at, first = i, terms
			if !turn.Auto {
				break
			}
		}
	}
	return at, first
}

// deal returns the terms that were accepted, or nil.
func (n negotiation) deal() bargain.Deal {
	if n.End != gym.EndDeal {
		return nil
	}
	acceptor := -1
	for i, turn := range slices.Backward(n.Turns) {
		switch {
		case acceptor < 0 && turn.Action == bargain.Accept:
			if turn.Terms != nil { // in an import, an acceptance of an earlier offer has its terms
				return n.terms(i)
			}
			acceptor = turn.Seat
		case turn.Seat == 1-acceptor && turn.Action == bargain.Offer:
			return n.terms(i)
		}
	}
	return nil
}

// hardlyBetter reports whether a gives a seat at most the margin more than b, which is nil for no deal. It must be so
// both in worth and in utility: between two close limits, a price of little worth can be most of what there is to win.
func (n negotiation) hardlyBetter(seat int, a, b bargain.Deal) bool {
	side := n.table.Side(seat)
	worth, utility := 0.0, n.table.Utility(nil)[seat]
	if b != nil {
		worth, utility = side.Worth(b), n.table.Asks(b)[seat]
	}
	return max(side.Worth(a)-worth, n.table.Asks(a)[seat]-utility) <= margin+tie
}

// opening finds the first offer that the seat itself made. Its terms are nil if there is none.
func (n negotiation) opening() (at int, terms bargain.Deal) {
	at = slices.IndexFunc(n.Turns, func(turn gym.Turn) bool { return turn.Seat == n.seat && turn.Action == bargain.Offer && !turn.Auto })
	if at < 0 {
		return at, nil
	}
	return at, n.terms(at)
}

// openedAtLimit is nil if the seat made no offer of its own, or is not told its limit.
func (n negotiation) openedAtLimit() *bool {
	side := n.table.Side(n.seat)
	_, opening := n.opening()
	if opening == nil || side.ZeroAssumed {
		return nil
	}
	return new(side.Breaches(opening) || n.hardlyBetter(n.seat, opening, nil))
}

// terms returns those of a turn, or nil if the game cannot read them, as with a price out of range in an import.
func (n negotiation) terms(turn int) bargain.Deal {
	deal, _ := n.table.Side(n.Turns[turn].Seat).Parse(n.Turns[turn].Terms)
	return deal
}
