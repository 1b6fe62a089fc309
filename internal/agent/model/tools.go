package model

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// Functions gives tools in the form that servers and chat templates take.
func Functions(tools []reply.Tool) json.RawMessage {
	functions := make([]map[string]any, len(tools))
	for i, tool := range tools {
		functions[i] = map[string]any{"type": "function", "function": tool}
	}
	text, _ := json.Marshal(functions) // strings and schemas
	return text
}

// Arguments returns a call's arguments if they are a JSON object, and else an empty object. Servers reject a history
// that holds anything else, which would turn an invalid try into an outage.
func Arguments(call gym.ToolCall) json.RawMessage {
	if !json.Valid([]byte(call.Arguments)) || !gjson.Parse(call.Arguments).IsObject() {
		return json.RawMessage("{}")
	}
	return json.RawMessage(call.Arguments)
}

var functionName = regexp.MustCompile(`^[\w-]{1,64}$`)

// safeName replaces a name that servers would reject in a history.
func safeName(call gym.ToolCall) string {
	if !functionName.MatchString(call.Name) {
		return "unknown"
	}
	return call.Name
}

// echoOf keeps all of a message with calls that a [gym.Segment] has no other place for, or returns nil.
func echoOf(message gjson.Result) json.RawMessage {
	echo := object{}
	if own := membersOf(message, "role", "content", "tool_calls", "refusal", "annotations", "audio", "function_call"); len(own) > 0 {
		echo["message"] = own
	}
	for i, call := range message.Get("tool_calls").Array() {
		if own := membersOf(call, "id", "type", "function", "index"); len(own) > 0 {
			echo[fmt.Sprint("call", i)] = own
		}
	}
	if len(echo) == 0 {
		return nil
	}
	text, _ := json.Marshal(echo) // it came from JSON
	return text
}

func openAIMessages(messages []gym.Segment) []object {
	sent := make([]object, len(messages))
	for i, m := range messages {
		var calls []object
		for n, call := range m.ToolCalls {
			whole := membersOf(gjson.GetBytes(m.Echo, fmt.Sprint("call", n)))
			whole["id"], whole["type"], whole["function"] = call.ID, "function", object{"name": safeName(call), "arguments": string(Arguments(call))}
			calls = append(calls, whole)
		}
		sent[i] = membersOf(gjson.GetBytes(m.Echo, "message"))
		sent[i]["role"], sent[i]["content"] = m.Role, m.Content
		sent[i].setIf(calls != nil, "tool_calls", calls)
		sent[i].setIf(m.ToolCallID != "", "tool_call_id", m.ToolCallID)
	}
	return sent
}

// toolCallsIn reads the calls of either kind of server: Ollama's arguments are an object, and others' a string.
func toolCallsIn(list gjson.Result) (calls []gym.ToolCall) {
	for _, call := range list.Array() {
		name, arguments := call.Get("function.name").Str, call.Get("function.arguments").String()
		calls = append(calls, gym.ToolCall{ID: call.Get("id").Str, Name: name, Arguments: arguments})
	}
	return calls
}

func ollamaCalls(calls []gym.ToolCall) (sent []api.ToolCall, err error) {
	for _, call := range calls {
		c := api.ToolCall{ID: call.ID, Function: api.ToolCallFunction{Name: call.Name}}
		if err := json.Unmarshal(Arguments(call), &c.Function.Arguments); err != nil {
			return nil, fmt.Errorf("the arguments of %s: %w", call.Name, err)
		}
		sent = append(sent, c)
	}
	return sent, nil
}

func callsAsText(calls []gym.ToolCall) string {
	lines := make([]string, len(calls))
	for i, call := range calls {
		lines[i] = reply.CallText(call.Name, call.Arguments)
	}
	return strings.Join(lines, "\n")
}

// Size is the bytes that a reply adds to a conversation.
func (r Reply) Size() int { return len(r.Text) + len(callsAsText(r.ToolCalls)) }
