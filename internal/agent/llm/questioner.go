package llm

import (
	"cmp"
	"context"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
)

// A Questioner puts separate questions to a model for one seat of one episode, and keeps the account of them.
type Questioner struct {
	agent    *Agent
	usage    gym.Usage
	snapshot string
}

// Questioner starts one.
func (a *Agent) Questioner() *Questioner { return &Questioner{agent: a, snapshot: a.client.Snapshot} }

// A Question asks for the fields of one JSON object about a text. The text comes last, so that a server can cache the rest.
type Question struct {
	Brief    string
	Fields   []Field
	Examples [][2]string // texts with their replies
	Text     string
}

// Ask makes one call, and returns the reply's value for each field, or nil if it was cut off, refused or lacks one.
// An error is an outage.
func (q *Questioner) Ask(ctx context.Context, question Question, seed uint64) ([]gjson.Result, error) {
	if q.agent.settings == nil {
		return nil, errNotConnected
	}
	list, schema := describe(question.Fields)
	messages := system(question.Brief + " Reply with one JSON object with:" + list)
	for _, example := range question.Examples {
		messages = append(messages, gym.Segment{Role: "user", Content: example[0]}, gym.Segment{Role: "assistant", Content: example[1]})
	}
	answer, err := q.agent.chatFor(ctx, messages, question.Text, schema, seed)
	if err != nil {
		return nil, err
	}
	countCall(&q.usage, answer)
	q.snapshot = cmp.Or(answer.Snapshot, q.snapshot)
	given, values := fieldsIn(answer.Text), make([]gjson.Result, len(question.Fields))
	for i, f := range question.Fields {
		if values[i] = given[names.Fold(f.Name)]; !values[i].Exists() || answer.Unusable != "" {
			return nil, nil
		}
	}
	return values, nil
}

// Leave writes the model's version and usage into a seat's record.
func (q *Questioner) Leave(seat *gym.Seat) {
	q.agent.priceIdle(&q.usage)
	seat.Snapshot, seat.Usage = q.snapshot, &q.usage
}
