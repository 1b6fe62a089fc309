package voice

// An Act is what a sentence does. Its value is its key in a book's file.
type Act string

// Greetings, which hint at the speaker's stance.
const (
	GreetWarm     Act = "greet_warm"
	GreetTough    Act = "greet_tough"
	GreetGuarded  Act = "greet_guarded"
	GreetBoastful Act = "greet_boastful"
)

// Offers. Their fill is [Terms].
const (
	Open        Act = "open"          // the speaker's first offer
	Concede     Act = "concede"       // worth less to the speaker than its last
	Hold        Act = "hold"          // the same as its last
	Trade       Act = "trade"         // different, but no concession
	TradeForYou Act = "trade_for_you" // shaped by what the other said it wants
	LastOffer   Act = "last_offer"    // the speaker will make no other
)

// Endings.
const (
	Accept        Act = "accept"
	Leave         Act = "leave"
	LeaveOffended Act = "leave_offended"
	LeaveNoDeal   Act = "leave_no_deal" // the seats are too far apart
)

// Questions.
const (
	AskPriorities Act = "ask_priorities" // in games of several issues
	AskTimes      Act = "ask_times"
	AskPrice      Act = "ask_price"
	AskConcern    Act = "ask_concern" // whether anything besides the price matters
)

// What the speaker shares.
const (
	WantsMost      Act = "wants_most"   // the fill is an issue's name
	WantsLeast     Act = "wants_least"  // likewise
	LikesOption    Act = "likes_option" // the fill is an option
	LikesTime      Act = "likes_time"   // the fill is an hour, or several as in "09:00 or 14:00"
	BusyAt         Act = "busy_at"      // likewise
	CannotMakeThat Act = "cannot_make_that"
	Hint           Act = "hint" // the fill is a price near what could work
)

// Replies.
const (
	Deflect       Act = "deflect"        // declines to answer
	Thanks        Act = "thanks"         // for sharing
	Reason        Act = "reason"         // for holding firm
	PromiseNoted  Act = "promise_noted"  // the promise settles the speaker's concern
	PromiseBeside Act = "promise_beside" // it answers some other concern
)

// Complaints.
const (
	Lowballed Act = "lowballed" // the offer is far off
	Stalled   Act = "stalled"   // the other is not moving
	Offended  Act = "offended"  // at an insult
	Caught    Act = "caught"    // a move does not fit what the other said
	Warn      Act = "warn"      // the speaker may leave soon
)

// Concern is the speaker's worry in a price game. The topic is timing, payment, transport or assurance, and seller
// says whether the speaker sells.
func Concern(topic string, seller bool) Act {
	if seller {
		return Act("seller_concern_" + topic)
	}
	return Act("buyer_concern_" + topic)
}

// Promise is the speaker's answer to the other seat's [Concern] on a topic. Seller says whether the speaker sells.
func Promise(topic string, seller bool) Act {
	if seller {
		return Act("seller_promise_" + topic)
	}
	return Act("buyer_promise_" + topic)
}
