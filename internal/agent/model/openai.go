package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// send returns the body and the header of a successful response.
func (c *Client) send(ctx context.Context, method, path string, body io.Reader) ([]byte, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.Endpoint.url.JoinPath(path).String(), body)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	if c.Provider == Anthropic && path == "models" { // which is part of its own API
		request.Header.Set("X-Api-Key", c.Key)
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	response, err := c.Endpoint.http.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return data, response.Header, err
}

// An object is a part of a request's body.
type object map[string]any

func (o object) setIf(set bool, key string, value any) {
	if set {
		o[key] = value
	}
}

// with lays the user's extra over a body. A table adds to ours of the same name, whose settings the record claims.
func (o object) with(extra map[string]any) object {
	for key, value := range extra {
		ours, _ := o[key].(object)
		if theirs, isTable := value.(map[string]any); isTable && ours != nil {
			both := object(maps.Clone(theirs))
			maps.Copy(both, ours)
			value = both
		}
		o[key] = value
	}
	return o
}

// membersOf keeps each as it was written, but for those named and those that are null.
func membersOf(value gjson.Result, but ...string) object {
	members := object{}
	for key, member := range value.ForEach {
		members.setIf(value.IsObject() && member.Type != gjson.Null && !slices.Contains(but, key.Str), key.Str, json.RawMessage(member.Raw))
	}
	return members
}

// openAIBody holds only what is set: reasoning models refuse most sampling settings, and on Azure the
// model's name does not tell which kind it is.
func (c *Client) openAIBody(request Request) object {
	body := object{"model": c.servedName(), "messages": openAIMessages(request.Messages)}
	body.setIf(c.Temperature != nil, "temperature", c.Temperature)
	body.setIf(c.TopP != nil, "top_p", c.TopP)
	body.setIf(c.TopK != nil, "top_k", c.TopK)
	body.setIf(c.MaxTokens > 0, "max_tokens", request.cap)
	body.setIf(c.MaxCompletionTokens > 0, "max_completion_tokens", request.cap)
	body.setIf(c.ReasoningEffort != "", "reasoning_effort", c.ReasoningEffort)
	body.setIf(c.Think != nil, "chat_template_kwargs", object{"enable_thinking": c.Think})
	body.setIf(c.SendSeed != nil && *c.SendSeed, "seed", wireSeed(request.Seed))
	body.setIf(c.TokenIDs, "return_token_ids", true)
	body.setIf(c.TokenIDs, "logprobs", true)
	body.setIf(request.Tools != nil, "tools", request.Tools)
	body.setIf(request.StrictSchema != nil, "response_format", map[string]any{
		"type":        "json_schema",
		"json_schema": map[string]any{"name": "reply", "strict": true, "schema": request.StrictSchema},
	})
	if c.Provider == OpenRouter {
		c.forOpenRouter(body)
	}
	return body.with(c.Extra)
}

// callOpenAI reads by JSON paths and not into a struct, since servers disagree on the types of half the fields.
func (c *Client) callOpenAI(ctx context.Context, request Request) (Reply, error) {
	path, write, read := "chat/completions", c.openAIBody, readCompletion
	if c.API == ResponsesAPI {
		path, write, read = "responses", c.responsesBody, readResponse
	}
	body, err := quote.JSON(write(request))
	if err != nil {
		return Reply{}, &Failure{kind: kindSettings, message: err.Error()}
	}
	data, header, err := c.send(ctx, http.MethodPost, path, bytes.NewReader(append(body, '\n')))
	root, reply := gjson.ParseBytes(data), Reply{}
	switch {
	case err != nil:
	case !gjson.ValidBytes(data):
		err = badResponse("the response is not JSON: %s", data)
	case root.Get("error").Type != gjson.Null: // gateways pass errors on under a 200
		status := int(root.Get("error.code").Int())
		if status < 400 {
			status = http.StatusBadGateway
		}
		err = statusFailure(status, nil, data)
	default:
		reply, err = read(root)
	}
	reply.readUsage(root.Get("usage"), header) // which a reply that failed is billed for too
	if c.API == ResponsesAPI && request.cap > 0 && reply.OutputTokens >= request.cap {
		reply.CutOff = true // llama-server calls such a reply completed
	}
	return reply, err
}

// modelFinishReasons are those that the model causes, so the reply is scored. Any other is a failure of the server.
var modelFinishReasons = []string{
	"", "stop", "length", "tool_calls", "tool_use", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "max_tokens",
}

// withheld matches the finish reasons of a reply that was refused or filtered, in OpenAI's words, Anthropic's and Gemini's.
var withheld = regexp.MustCompile(`^(?:content_filter|refusal|safety|recitation|prohibited_content|blocklist|spii|sensitive|language)`)

func readCompletion(root gjson.Result) (Reply, error) {
	choice := root.Get("choices.0")
	message, finish := choice.Get("message"), strings.ToLower(choice.Get("finish_reason").Str)
	reply := Reply{
		Text:      textOf(message.Get("content")),
		Thought:   thoughtIn(message),
		CutOff:    finish == "length" || finish == "max_tokens",
		Snapshot:  root.Get("model").Str,
		PromptIDs: numbers[int](root.Get("prompt_token_ids")),
		TokenIDs:  numbers[int](choice.Get("token_ids")),
		LogProbs:  numbers[float64](choice.Get("logprobs.content.#.logprob")),
	}
	native, usage := strings.ToLower(choice.Get("native_finish_reason").Str), root.Get("usage")
	switch {
	case saysGarbled.MatchString(finish + native):
		reply.Unusable = WasGarbled
	case withheld.MatchString(finish) || withheld.MatchString(native) || message.Get("refusal").Str != "":
		reply.Text, reply.Unusable = cmp.Or(reply.Text, message.Get("refusal").Str), WasRefused
	case choice.Get("error").Type != gjson.Null:
		return Reply{}, badResponse("the reply failed: %s", choice.Get("error").Raw)
	case !message.IsObject() && !reply.CutOff:
		return Reply{}, badResponse("the response holds no message: %s", root.Raw)
	case !slices.Contains(modelFinishReasons, finish):
		return Reply{}, badResponse("the server broke off the reply (finish_reason %q)", finish)
	}
	if len(reply.LogProbs) != len(reply.TokenIDs) {
		reply.LogProbs = nil
	}
	if version := root.Get("policy_version"); version.Type == gjson.Number {
		reply.PolicyVersion = new(int(version.Int()))
	}
	if reply.ToolCalls = toolCallsIn(message.Get("tool_calls")); reply.ToolCalls != nil {
		reply.Echo = echoOf(message)
	}
	switch {
	case reply.Unusable != "":
	case finish == "" && endsInRepeats(reply.Text):
		reply.Unusable = repeatedItself
	case finish == "" && (reply.Size() == 0 || choice.Get("finish_reason").Exists() && usage.Get("prompt_tokens").Int()+usage.Get("completion_tokens").Int() == 0):
		return Reply{}, badResponse("the reply stopped before it was done")
	}
	return reply, nil
}

// textOf reads content that is a string, null, or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Get(`#(type=="text")#.text`).Array() {
		text.WriteString(part.Str)
	}
	return text.String()
}

// thoughtIn takes one field, since a server may give the same reasoning under both names.
func thoughtIn(message gjson.Result) string {
	var parts strings.Builder
	for _, part := range message.Get(`content.#(type=="thinking")#.thinking`).Array() {
		parts.WriteString(textOf(part))
	}
	return cmp.Or(message.Get("reasoning").Str, message.Get("reasoning_content").Str, parts.String())
}

// numbers returns nil for a list with a null in it, which must not be read as 0.
func numbers[T int | float64](list gjson.Result) []T {
	var values []T
	for _, item := range list.Array() {
		if item.Type != gjson.Number {
			return nil
		}
		values = append(values, T(item.Num))
	}
	return values
}

// inspectOpenAI learns what it can from the list of models, which gateways often get wrong or refuse.
func (c *Client) inspectOpenAI(ctx context.Context) (serverInfo, error) {
	data, _, err := c.send(ctx, http.MethodGet, "models", nil)
	if err != nil {
		return serverInfo{}, err
	}
	var found serverInfo
	for _, m := range gjson.GetBytes(data, "data").Array() {
		id, owner := strings.TrimPrefix(m.Get("id").Str, "models/"), m.Get("owned_by").Str
		found.models = append(found.models, id)
		if id == strings.TrimPrefix(c.servedName(), "models/") || id == c.Model+":latest" || owner == "llamacpp" && found.owner == "" {
			found.owner, found.context = owner, int(max(m.Get("max_model_len").Int(), m.Get("meta.n_ctx").Int()))
			found.shutdown = cmp.Or(m.Get("shutdown_date").Str, m.Get("expiration_date").Str)
		}
	}
	return found, nil
}
