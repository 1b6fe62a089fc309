package model

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// send returns the body of a successful response.
func (c *Client) send(ctx context.Context, method, path string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.Endpoint.url.JoinPath(path).String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	response, err := c.Endpoint.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// openAIBody holds only what is set: reasoning models refuse most sampling settings, and on Azure the
// model's name does not tell which kind it is.
func (c *Client) openAIBody(request Request) map[string]any {
	body := map[string]any{"model": c.servedName(), "messages": openAIMessages(request.Messages)}
	setIf := func(set bool, key string, value any) {
		if set {
			body[key] = value
		}
	}
	setIf(c.Temperature != nil, "temperature", c.Temperature)
	setIf(c.TopP != nil, "top_p", c.TopP)
	setIf(c.TopK != nil, "top_k", c.TopK)
	setIf(c.MaxTokens > 0, "max_tokens", request.cap)
	setIf(c.MaxCompletionTokens > 0, "max_completion_tokens", request.cap)
	setIf(c.ReasoningEffort != "", "reasoning_effort", c.ReasoningEffort)
	setIf(c.Think != nil, "chat_template_kwargs", map[string]any{"enable_thinking": c.Think})
	setIf(c.SendSeed != nil && *c.SendSeed, "seed", wireSeed(request.Seed))
	setIf(c.TokenIDs, "return_token_ids", true)
	setIf(c.TokenIDs, "logprobs", true)
	setIf(request.Tools != nil, "tools", request.Tools)
	setIf(request.StrictSchema != nil, "response_format", map[string]any{
		"type":        "json_schema",
		"json_schema": map[string]any{"name": "reply", "strict": true, "schema": request.StrictSchema},
	})
	maps.Copy(body, c.Extra)
	return body
}

func (c *Client) callOpenAI(ctx context.Context, request Request) (Reply, error) {
	body, err := quote.JSON(c.openAIBody(request))
	if err != nil {
		return Reply{}, &Failure{kind: kindSettings, message: err.Error()}
	}
	data, err := c.send(ctx, http.MethodPost, "chat/completions", bytes.NewReader(append(body, '\n')))
	if err != nil {
		return Reply{}, err
	}
	return readCompletion(data)
}

// modelFinishReasons are those that the model causes, so the reply is scored. Any other is a failure of the server.
var modelFinishReasons = []string{
	"", "stop", "length", "content_filter", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "max_tokens",
}

// readCompletion reads by JSON paths and not into a struct, since servers disagree on the types of half the fields.
func readCompletion(data []byte) (Reply, error) {
	if !gjson.ValidBytes(data) {
		return Reply{}, badResponse("the response is not JSON: %s", data)
	}
	root := gjson.ParseBytes(data)
	choice := root.Get("choices.0")
	message, finish := choice.Get("message"), strings.ToLower(choice.Get("finish_reason").Str)
	switch {
	case root.Get("error").Type != gjson.Null: // gateways pass errors on under a 200
		status := int(root.Get("error.code").Int())
		if status < 400 {
			status = http.StatusBadGateway
		}
		return Reply{}, statusFailure(status, nil, data)
	case choice.Get("error").Type != gjson.Null:
		return Reply{}, badResponse("the reply failed: %s", choice.Get("error").Raw)
	case !message.IsObject():
		return Reply{}, badResponse("the response holds no message: %s", data)
	case !slices.Contains(modelFinishReasons, finish):
		return Reply{}, badResponse("the server broke off the reply (finish_reason %q)", finish)
	}

	usage := root.Get("usage")
	reply := Reply{
		Text:            textOf(message.Get("content")),
		Thought:         thoughtIn(message),
		CutOff:          finish == "length" || finish == "max_tokens",
		InputTokens:     int(usage.Get("prompt_tokens").Uint()),
		OutputTokens:    int(usage.Get("completion_tokens").Uint()),
		CachedTokens:    int(usage.Get("prompt_tokens_details.cached_tokens").Uint()),
		ReasoningTokens: int(usage.Get("completion_tokens_details.reasoning_tokens").Uint()),
		Snapshot:        root.Get("model").Str,
		PromptIDs:       numbers[int](root.Get("prompt_token_ids")),
		TokenIDs:        numbers[int](choice.Get("token_ids")),
		LogProbs:        numbers[float64](choice.Get("logprobs.content.#.logprob")),
	}
	reply.Metered = reply.InputTokens+reply.OutputTokens > 0
	reply.CachedTokens = min(reply.CachedTokens, reply.InputTokens)
	if len(reply.LogProbs) != len(reply.TokenIDs) {
		reply.LogProbs = nil
	}
	if version := root.Get("policy_version"); version.Type == gjson.Number {
		reply.PolicyVersion = new(int(version.Int()))
	}
	reply.ToolCalls = toolCallsIn(message.Get("tool_calls"))
	switch refused := message.Get("refusal").Str; {
	case refused != "" || finish == "content_filter":
		reply.Text, reply.Unusable = cmp.Or(reply.Text, refused), WasRefused
	case finish == "" && endsInRepeats(reply.Text):
		reply.Unusable = repeatedItself
	case finish == "" && (reply.Size() == 0 || choice.Get("finish_reason").Exists() && !reply.Metered):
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
	data, err := c.send(ctx, http.MethodGet, "models", nil)
	if err != nil {
		return serverInfo{}, err
	}
	var found serverInfo
	for _, m := range gjson.GetBytes(data, "data").Array() {
		id, owner := m.Get("id").Str, m.Get("owned_by").Str
		found.models = append(found.models, id)
		if id == c.servedName() || id == c.Model+":latest" || owner == "llamacpp" && found.owner == "" {
			found.owner, found.context = owner, int(max(m.Get("max_model_len").Int(), m.Get("meta.n_ctx").Int()))
			found.shutdown = m.Get("shutdown_date").Str
		}
	}
	return found, nil
}
