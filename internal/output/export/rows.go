package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"

	gojson "github.com/goccy/go-json"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// inferredFrom is a little under the bytes from which `datasets` takes a file's types.
const inferredFrom = 6 << 20

type rowWriter struct {
	out     io.Writer
	encoder *gojson.Encoder
	encoded bytes.Buffer
	count   int

	// first, if set, takes each row past inferredFrom that has a new shape, to stand at the start of the file.
	first   *bytes.Buffer
	written int
	shapes  map[string]bool
}

func newRowWriter(out io.Writer, first *bytes.Buffer) *rowWriter {
	w := &rowWriter{out: out, first: first, shapes: map[string]bool{}}
	w.encoder = gojson.NewEncoder(&w.encoded)
	w.encoder.SetEscapeHTML(false)
	return w
}

func (w *rowWriter) write(rows ...any) error {
	for _, row := range rows {
		w.encoded.Reset()
		err, out := w.encoder.Encode(row), w.out
		if w.first != nil && w.hasNewShape(row) && w.written > inferredFrom && w.first.Len() < inferredFrom/2 {
			out = w.first
		}
		if err == nil {
			_, err = out.Write(w.encoded.Bytes())
		}
		if err != nil {
			return fmt.Errorf("writing a row: %w", err)
		}
		w.count, w.written = w.count+1, w.written+w.encoded.Len()
	}
	return nil
}

// hasNewShape reports whether a column's messages have a field, or a call an argument, that no earlier row's had.
func (w *rowWriter) hasNewShape(row any) bool {
	var columns [][]message
	switch r := row.(type) {
	case replyRow:
		columns = [][]message{r.Prompt, r.Completion}
	case preferenceRow:
		columns = [][]message{r.Prompt, r.Chosen, r.Rejected}
	}
	known := len(w.shapes)
	for column, messages := range columns {
		for _, m := range messages {
			if m.ToolCallID != "" {
				w.shapes[fmt.Sprint(column, "result")] = true
			}
			for _, call := range m.ToolCalls {
				w.shapes[fmt.Sprint(column, "call")] = true
				for key, value := range gjson.ParseBytes(call.Function.Arguments).ForEach {
					w.shapes[fmt.Sprint(column, key.Raw, value.Type)] = true
				}
			}
		}
	}
	return len(w.shapes) > known
}

// A decimal is never written as a whole number: `datasets` takes a column's type from a file's first rows.
type decimal float64

func (d decimal) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(float64(d))
	if !bytes.ContainsAny(text, ".e") {
		text = append(text, ".0"...)
	}
	return text, err
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	// Reasoning has the key that chat templates read it from.
	Reasoning  *string    `json:"reasoning_content,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

// A toolCall has its arguments as an object, as chat templates take them.
type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

// same ignores the ids of calls, which servers draw at random.
func (m message) same(other message) bool {
	sameText := m.Role == other.Role && m.Content == other.Content && reflect.DeepEqual(m.Reasoning, other.Reasoning)
	return sameText && slices.EqualFunc(m.ToolCalls, other.ToolCalls, func(a, b toolCall) bool {
		return a.Function.Name == b.Function.Name && bytes.Equal(a.Function.Arguments, b.Function.Arguments)
	})
}

// messagesOf gives every message the field of reasoning if any is to have it, so that all have one shape.
func messagesOf(segments []gym.Segment, withReasoning bool) []message {
	messages := make([]message, len(segments))
	for i, segment := range segments {
		messages[i] = message{Role: segment.Role, Content: segment.Content, ToolCallID: segment.ToolCallID}
		if withReasoning {
			said, thinking := reply.Parts(segment)
			messages[i].Content, messages[i].Reasoning = said, &thinking
		}
		for _, call := range segment.ToolCalls {
			c := toolCall{ID: call.ID, Type: "function"}
			c.Function.Name, c.Function.Arguments = call.Name, model.Arguments(call)
			messages[i].ToolCalls = append(messages[i].ToolCalls, c)
		}
	}
	return messages
}

// about says whose row it is. Trainers ignore these columns.
type about struct {
	Episode string `json:"episode"`
	Group   string `json:"group"`
	Game    string `json:"game"`
	Role    string `json:"role"`
	Agent   string `json:"agent"`
	// Tools is JSON in a string, which TRL takes, so that the column has one type. It is the one that trainers do read.
	// For none it is "null": some chat templates announce an empty list.
	Tools string `json:"tools"`
}

func (s *seat) about() about {
	return about{s.episode.ID, s.episode.Group, s.episode.Game, s.Role, s.Agent, cmp.Or(s.tools, "null")}
}
