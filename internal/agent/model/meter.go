package model

import (
	"cmp"
	"context"
	"fmt"
	"sync"
)

// KindCapped is the kind of the failure of a call that was not made, because it could pass the cost cap.
const KindCapped = "max_cost"

// BytesPerToken estimates, on the high side, the tokens of English that no server has counted.
const BytesPerToken = 3

// A call that no token cap bounds reserves the cost of uncappedTokens, or twice that of its model's costliest call so far.
// Until the model has answered trialCalls calls, such a call also waits until no other is in flight.
const (
	uncappedTokens = 1000
	trialCalls     = 4
)

// A Meter adds up what calls cost, and holds them under a limit. Each call first reserves the most that
// it is expected to cost, so calls in flight cannot pass the limit together.
type Meter struct {
	limit  float64 // in dollars; 0 for none
	charge func(dollars float64)

	mu              sync.Mutex
	spent, reserved float64
	inFlight        int
	bills           map[*Client]bill
	settled         chan struct{} // closed, and replaced, whenever a call ends
}

// A bill is what a model's calls so far say of its next.
type bill struct {
	costliest float64
	answered  int
	passedCap bool // it was billed for more than its cap, as where thinking comes on top
	unpriced  bool // it was let in without a price, and has not stated a cost
}

// NewMeter starts from what was spent before, and passes each call's cost to charge, one at a time.
func NewMeter(limit, spent float64, charge func(dollars float64)) *Meter {
	return &Meter{limit: limit, spent: spent, charge: charge, bills: map[*Client]bill{}, settled: make(chan struct{})}
}

// Spent is the dollars spent so far.
func (m *Meter) Spent() float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spent
}

// reserve waits until a call can be afforded, and reserves its cost. settle replaces that with the real cost.
func (m *Meter) reserve(ctx context.Context, c *Client, request Request) (settle func(Reply, error), err error) {
	if m == nil {
		return func(Reply, error) {}, nil
	}
	price := cmp.Or(c.Price, noPrice)
	input := (len(request.StrictSchema) + len(request.Tools)) / BytesPerToken
	for _, message := range request.Messages {
		input += (len(message.Content)+len(message.Echo)+len(callsAsText(message.ToolCalls)))/BytesPerToken + 4
	}
	output := cmp.Or(request.cap, uncappedTokens)
	for {
		m.mu.Lock()
		past := m.bills[c]
		if m.limit > 0 && past.unpriced {
			m.mu.Unlock()
			return nil, &Failure{kind: kindSettings, message: "a reply stated no cost, so --max-cost cannot hold", param: noPriceParam}
		}
		estimate := max(price.Cost(input, 0, output), past.costliest)
		unbounded := request.cap == 0 || c.Price == nil || past.passedCap
		if unbounded {
			estimate = max(estimate, 2*past.costliest)
		}
		mustRunAlone := unbounded && past.answered < trialCalls && m.inFlight > 0
		if m.limit == 0 || estimate == 0 || !mustRunAlone && m.spent+m.reserved+estimate <= m.limit {
			if m.reserved += estimate; estimate > 0 {
				m.inFlight++
			}
			m.mu.Unlock()
			return func(reply Reply, err error) { m.settle(c, request, estimate, input, reply, err) }, nil
		}
		idle, spent, settled := m.inFlight == 0, m.spent, m.settled
		m.mu.Unlock()
		if idle {
			return nil, &Failure{kind: KindCapped, message: fmt.Sprintf(
				"$%.4f of --max-cost $%g is spent, and the next call could cost $%.4f", spent, m.limit, estimate)}
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// noPrice stands for that of a model whose calls cost only what its server says they do.
var noPrice = &Price{Input: new(0.0), Output: new(0.0)}

func (m *Meter) settle(c *Client, request Request, reserved float64, input int, reply Reply, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	past := m.bills[c]
	if err == nil {
		past.answered++
		past.unpriced = c.Provider == OpenRouter && c.Price == nil && reply.Cost == nil && reply.Size() > 0
	}
	if request.cap > 0 && reply.OutputTokens > request.cap {
		past.passedCap = true
	}
	cost, price := 0.0, cmp.Or(c.Price, noPrice)
	switch {
	case reply.Cost != nil:
		cost = *reply.Cost
	case err == nil && reply.Unusable != "" && reply.Size() == 0: // an error stood in for it, so its length is unknown
		cost = max(past.costliest, price.Cost(input, 0, cmp.Or(request.cap, uncappedTokens)))
	case err == nil:
		cost = price.Cost(input, 0, (reply.Size()+len(reply.Thought))/BytesPerToken)
	case c.explain(err).mayBeBilled():
		cost = max(past.costliest, price.Cost(input, 0, 0))
	}
	m.spent, past.costliest = m.spent+cost, max(past.costliest, cost)
	m.bills[c] = past
	if m.reserved -= reserved; reserved > 0 {
		m.inFlight--
	}
	close(m.settled)
	m.settled = make(chan struct{})
	if cost > 0 && m.charge != nil {
		m.charge(cost)
	}
}

// mayBeBilled reports whether the server may have done the work of a call whose reply never came.
func (f *Failure) mayBeBilled() bool { return f.kind == kindTimeout || f.kind == kindResponse }
