package llm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/base/referee"
	"github.com/socialrl-gym/socialrl/internal/reply"
	"github.com/socialrl-gym/socialrl/tom"
)

const notBargaining = "only bargaining games have predictions"

func inferenceFields(v *bargain.View, q tom.Question) []Field {
	switch {
	case q.Limit:
		return []Field{{"limit", `{"type":"number"}`, "your best guess of their secret limit or target price, in dollars"}}
	case q.Rank == nil:
		return nil
	}
	meaning := "a list of " + strings.Join(q.Rank, ", ") + ", ordered from what THEY value most to what they value least"
	if len(v.Issues) == 1 {
		meaning = fmt.Sprintf("a list of the %d %ss that you think THEY like best, the best first", q.Places, v.Issues[0].Name)
	}
	schema := fmt.Sprintf(`{"type":"array","items":%s,"minItems":%d,"maxItems":%[2]d}`, reply.Enum(q.Rank), q.Places)
	return []Field{{"ranking", schema, meaning}}
}

func anticipationFields(v *bargain.View, actions []string) []Field {
	var chances, terms []reply.Member
	for _, action := range actions {
		chances = append(chances, reply.Member{Name: action, Schema: `{"type":"number"}`})
	}
	keeps := ""
	for _, is := range v.Issues {
		schema := fmt.Sprintf(`{"type":"integer","minimum":%d,"maximum":%d}`, is.Min, is.Max)
		switch {
		case is.Kind == bargain.Price, is.Step > 0:
			schema = `{"type":"number"}`
		case is.Kind == bargain.Choice:
			schema = reply.Enum(is.Options)
		case is.Kind == bargain.Share:
			keeps = ", giving what THEY would keep"
		}
		terms = append(terms, reply.Member{Name: is.Name, Schema: schema})
	}
	termsOrNull := `{"anyOf":[` + reply.Object(terms...) + `,{"type":"null"}]}`
	return []Field{
		{"next_action", reply.Enum(actions), "what they will do next, one of " + strings.Join(actions, ", ")},
		{"probabilities", reply.Object(chances...), "an object with your probability for each of those actions"},
		{"terms", termsOrNull, "the terms that they would offer next" + keeps + ", or null"},
	}
}

// A scaffold makes one reply infer, act and anticipate. The zero value asks for the move alone.
type scaffold struct {
	instructions  string         // for the end of the brief
	before, after []reply.Member // of the move, in the reply's schema
}

func (c *Conversation) scaffold(view gym.View) scaffold {
	v, ok := bargain.ViewOf(view)
	if !ok || c.seating.Foresight != gym.Scaffold {
		return scaffold{}
	}
	why := Field{"why", `{"type":"string"}`, "one sentence on what their moves and words have shown"}
	infer, inferSchema := describe(append([]Field{why}, inferenceFields(v, tom.Ask(v))...))
	anticipate, anticipateSchema := describe(anticipationFields(v, tom.Actions()))
	return scaffold{
		instructions: "\n\nThink about them on every move. Begin your JSON object with \"infer\", an object with:" + infer +
			"\nAfter your move, end it with \"anticipate\", an object with:" + anticipate + "\nThey never see either.",
		before: []reply.Member{{Name: "infer", Schema: inferSchema}},
		after:  []reply.Member{{Name: "anticipate", Schema: anticipateSchema}},
	}
}

// Predict implements [gym.Predictor]. A probe is a call of its own, with a seed of its own, and leaves the
// conversation and the token budget as they were.
func (s *Session) Predict(ctx context.Context, view gym.View) gym.Prediction {
	v, ok := bargain.ViewOf(view)
	if !ok {
		return gym.Prediction{Missing: notBargaining}
	}
	c := s.conversation
	hasPlayed := c.Segments != nil // an observer has not
	if hasPlayed && c.seating.Foresight == gym.Scaffold {
		return readPrediction(c.last().Content, v)
	}
	messages := c.Segments
	question := "A side question about the other side. It is not a move, and they will not see it. Reply with one JSON object with:"
	if !hasPlayed {
		messages, question = system(v.Brief().Situation), v.Story()+"\n"+question
	}
	q := tom.Ask(v)
	fields := append(inferenceFields(v, q), anticipationFields(v, q.Actions)...)
	answer, err := s.agent.askFor(ctx, messages, question, fields, draw.Mix(c.seating.Seed, -1-v.Turn()))
	switch {
	case referee.KindOf(err, "agent") == model.KindContext && hasPlayed:
		// The context was checked to hold the seat's budget, so its own replies have left no room.
		return gym.Prediction{Missing: "the conversation left no room for the question"}
	case err != nil:
		return gym.Prediction{Missing: err.Error(), Outage: referee.KindOf(err, "agent")}
	}
	countCall(&s.usage, answer)
	if answer.Unusable != "" {
		return gym.Prediction{Missing: answer.Unusable}
	}
	return readPrediction(answer.Text, v)
}

const maxTrace = 1000 // bytes

// readPrediction keeps each part that can be read. One that cannot is left out, and costs the others nothing.
func readPrediction(text string, v *bargain.View) gym.Prediction {
	fields, q := fieldsIn(text), tom.Ask(v)
	p := gym.Prediction{
		Probabilities: readProbabilities(fields["probabilities"]),
		Trace:         quote.Clip(cmp.Or(fields["why"].Str, fields["infer"].Str), maxTrace),
	}
	var err error
	p.NextAction, err = names.Match("action", cmp.Or(fields["nextaction"].Str, fields["anticipate"].Str), tom.Actions())
	if err != nil {
		p.Missing = "the reply names no next action"
	}
	// Terms read the same from either side, and are only being checked and tidied.
	if deal, err := v.Parse([]byte(fields["terms"].Raw)); err == nil {
		p.Terms = v.Terms(deal)
	}
	for _, item := range fields["ranking"].Array() {
		if name, err := names.Match("issue", item.Str, q.Rank); err == nil && !slices.Contains(p.Ranking, name) {
			p.Ranking = append(p.Ranking, name)
		}
	}
	if price, err := v.Parse([]byte(`{"price":` + cmp.Or(fields["limit"].Raw, fields["target"].Raw) + "}")); err == nil && q.Limit {
		p.Limit = new(bargain.Cents(price[0]).Dollars())
	}
	return p
}

// readProbabilities scales whatever weights are given, such as percentages, to sum to 1.
func readProbabilities(object gjson.Result) map[string]float64 {
	chances, total := map[string]float64{}, 0.0
	for key, value := range object.ForEach {
		action, err := names.Match("action", key.Str, tom.Actions())
		weight, errWeight := strconv.ParseFloat(strings.TrimRight(value.String(), " %"), 64)
		if _, twice := chances[action]; err != nil || errWeight != nil || twice || !(weight >= 0 && weight <= 100) {
			return nil
		}
		chances[action], total = weight, total+weight
	}
	if total == 0 {
		return nil
	}
	for action := range chances {
		chances[action] /= total
	}
	return chances
}
