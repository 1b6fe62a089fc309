package llm

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// A Field is one member of the JSON object that a question asks for, with its schema and its meaning in words.
// No field has an example value, since small models would copy it.
type Field struct{ Name, Schema, Meaning string }

func describe(fields []Field) (text, schema string) {
	members := make([]reply.Member, len(fields))
	for i, f := range fields {
		text += fmt.Sprintf("\n- %q: %s", f.Name, f.Meaning)
		members[i] = reply.Member{Name: f.Name, Schema: f.Schema}
	}
	return text, reply.Object(members...)
}

func system(text string) []gym.Segment { return []gym.Segment{{Role: "system", Content: text}} }

// askFor makes one call: the messages, and then a question that ends with the list of fields.
func (a *Agent) askFor(ctx context.Context, messages []gym.Segment, question string, fields []Field, seed uint64) (model.Reply, error) {
	list, schema := describe(fields)
	return a.chatFor(ctx, messages, question+list, schema, seed)
}

func (a *Agent) chatFor(ctx context.Context, messages []gym.Segment, last, schema string, seed uint64) (model.Reply, error) {
	return a.client.Chat(ctx, model.Request{
		Messages:     append(slices.Clip(messages), gym.Segment{Role: "user", Content: last}),
		StrictSchema: []byte(schema), ExactSchema: []byte(schema), Seed: seed,
	})
}

// fieldsIn gathers a reply's members by folded name, with those of "infer" and "anticipate" lifted to the top.
// The terms of the seat's own move are no prediction, and are left out.
func fieldsIn(text string) map[string]gjson.Result {
	fields := map[string]gjson.Result{}
	for _, object := range reply.Objects(text) {
		top := map[string]gjson.Result{}
		for key, value := range gjson.Parse(object).ForEach {
			top[names.Fold(key.Str)] = value
		}
		if top["action"].Exists() {
			delete(top, "terms")
		}
		maps.Copy(fields, top)
		for _, part := range []string{"infer", "anticipate", "prediction"} {
			if !top[part].IsObject() {
				continue
			}
			for key, value := range top[part].ForEach {
				name := names.Fold(key.Str)
				if name == "action" {
					name = "nextaction"
				}
				fields[name] = value
			}
		}
	}
	return fields
}
