package model

import (
	"cmp"
	"encoding/json"
	"maps"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
)

// The values of the setting api, which are OpenAI's two.
const (
	ChatAPI      = "chat"
	ResponsesAPI = "responses"
)

// responsesBody has the server store nothing, so the model's reasoning comes back encrypted, to be sent again with its calls.
func (c *Client) responsesBody(request Request) object {
	body := object{"model": c.servedName(), "input": responsesInput(request.Messages), "store": false}
	body.setIf(c.Temperature != nil, "temperature", c.Temperature)
	body.setIf(c.TopP != nil, "top_p", c.TopP)
	body.setIf(c.ReasoningEffort != "", "reasoning", object{"effort": c.ReasoningEffort})
	body.setIf(request.StrictSchema != nil, "text",
		object{"format": object{"type": "json_schema", "name": "reply", "strict": true, "schema": request.StrictSchema}})
	var tools []object
	for _, function := range gjson.GetBytes(request.Tools, "#.function").Array() {
		tool := object{"type": "function", "strict": false} // which is the default only in chat
		maps.Copy(tool, membersOf(function))
		tools = append(tools, tool)
	}
	body.setIf(tools != nil, "tools", tools)
	body.setIf(tools != nil, "include", []string{"reasoning.encrypted_content"})
	body.with(c.Extra).setIf(request.cap > 0, "max_output_tokens", request.cap) // last, since the meter counts on it
	return body
}

func responsesInput(messages []gym.Segment) (input []object) {
	for _, m := range messages {
		var items []object
		for _, item := range gjson.GetBytes(m.Echo, "output").Array() {
			items = append(items, membersOf(item))
		}
		switch {
		case m.Role == "tool":
			items = []object{{"type": "function_call_output", "call_id": m.ToolCallID, "output": m.Content}}
		case items == nil:
			if m.Content != "" || m.ToolCalls == nil {
				kind := cmp.Or(map[string]string{"assistant": "output_text"}[m.Role], "input_text") // in full, as llama-server needs it
				items = []object{{"type": "message", "role": m.Role, "content": []object{{"type": kind, "text": m.Content}}}}
			}
			for range m.ToolCalls {
				items = append(items, object{"type": json.RawMessage(`"function_call"`)})
			}
		}
		calls := m.ToolCalls
		for _, item := range items {
			if kind, _ := item["type"].(json.RawMessage); string(kind) == `"function_call"` && len(calls) > 0 {
				item["call_id"], item["name"], item["arguments"] = calls[0].ID, safeName(calls[0]), string(Arguments(calls[0]))
				calls = calls[1:]
			}
		}
		input = append(input, items...)
	}
	return input
}

func readResponse(root gjson.Result) (Reply, error) {
	status, why := root.Get("status").Str, root.Get("incomplete_details.reason").Str
	reply := Reply{CutOff: why == "max_output_tokens", Snapshot: root.Get("model").Str}
	if !root.Get("output").IsArray() || status != "completed" && status != "incomplete" {
		return Reply{}, badResponse("the response is not finished: %s", root.Raw)
	}
	joined := func(list gjson.Result, path string) (text string) {
		for _, part := range list.Get(path).Array() {
			text += part.Str
		}
		return text
	}
	refusal := ""
	for _, item := range root.Get("output").Array() {
		switch item.Get("type").Str {
		case "message":
			reply.Text, refusal = reply.Text+joined(item, "content.#.text"), refusal+joined(item, "content.#.refusal")
		case "reasoning":
			reply.Thought += cmp.Or(joined(item, "content.#.text"), joined(item, "summary.#.text"))
		case "function_call":
			reply.ToolCalls = append(reply.ToolCalls,
				gym.ToolCall{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: item.Get("arguments").String()})
		}
	}
	if reply.ToolCalls != nil {
		reply.Echo = json.RawMessage(root.Get("{output}|@ugly").Raw)
	}
	switch {
	case refusal != "" || why == "content_filter":
		reply.Text, reply.Unusable = cmp.Or(reply.Text, refusal), WasRefused
	case status == "incomplete" && why == "": // as gateways say it
		reply.CutOff = true
	case status == "incomplete" && !reply.CutOff:
		return Reply{}, badResponse("the server broke off the reply (%s)", why)
	}
	return reply, nil
}
