package model

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"unicode"

	"github.com/ollama/ollama/api"
	"github.com/tidwall/gjson"
)

func (c *Client) ollama() *api.Client { return api.NewClient(c.Endpoint.url, c.Endpoint.http) }

// fillOllamaDefaults sets every sampling option, since one that is not sent comes from the Modelfile and
// would be missing from the record.
func (c *Client) fillOllamaDefaults() {
	setDefault(&c.Temperature, 0.7)
	setDefault(&c.TopP, 1)
	setDefault(&c.TopK, 40)
	setDefault(&c.SendSeed, true)
	extra := map[string]any{"min_p": 0, "repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}
	maps.Copy(extra, c.Extra)
	c.Extra = extra
	if c.Cap() == 0 {
		c.MaxTokens = defaultCap
	}
}

func setDefault[T any](setting **T, value T) {
	if *setting == nil {
		*setting = &value
	}
}

func (c *Client) callOllama(ctx context.Context, request Request) (Reply, error) {
	options := map[string]any{
		"num_ctx": c.Context, "num_predict": request.cap, "temperature": *c.Temperature, "top_p": *c.TopP, "top_k": *c.TopK,
	}
	if *c.SendSeed {
		options["seed"] = wireSeed(request.Seed)
	}
	maps.Copy(options, c.Extra)
	// Without Truncate and Shift, Ollama silently drops the turns that do not fit.
	chat := &api.ChatRequest{
		Model: c.Model, Format: request.ExactSchema, Options: options, Stream: new(false), Truncate: new(false), Shift: new(false),
	}
	if request.unload {
		chat.KeepAlive = &api.Duration{}
	}
	for _, m := range request.Messages {
		// Ollama takes [img-0] in any message for a picture, and fails when there is none.
		message := api.Message{Role: m.Role, Content: strings.ReplaceAll(m.Content, "[img-", "(img-"), ToolCallID: m.ToolCallID}
		var err error
		if message.ToolCalls, err = ollamaCalls(m.ToolCalls); err != nil {
			return Reply{}, err
		}
		chat.Messages = append(chat.Messages, message)
	}
	if request.Tools != nil {
		if err := json.Unmarshal(request.Tools, &chat.Tools); err != nil {
			return Reply{}, &Failure{kind: kindSettings, message: "Ollama cannot take these tools: " + err.Error()}
		}
	}
	if c.ReasoningEffort != "" {
		chat.Think = &api.ThinkValue{Value: c.ReasoningEffort}
	} else if c.Think != nil {
		chat.Think = &api.ThinkValue{Value: *c.Think}
	}

	var content, thinking strings.Builder
	var last api.ChatResponse
	var calls []api.ToolCall
	err := c.ollama().Chat(ctx, chat, func(part api.ChatResponse) error {
		content.WriteString(part.Message.Content)
		thinking.WriteString(part.Message.Thinking)
		last, calls = part, append(calls, part.Message.ToolCalls...)
		return nil
	})
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{
		Text: content.String(), Thought: thinking.String(), CutOff: last.DoneReason == "length",
		Metered: last.EvalCount+last.PromptEvalCount > 0, InputTokens: last.PromptEvalCount, OutputTokens: last.EvalCount,
	}
	if text, err := json.Marshal(calls); err == nil && calls != nil {
		reply.ToolCalls = toolCallsIn(gjson.ParseBytes(text))
	}
	switch {
	case last.Done && last.DoneReason != "load" && last.DoneReason != "unload":
		return reply, nil
	case endsInRepeats(reply.Text) || reply.Text == "" && endsInRepeats(thinking.String()):
		reply.Unusable = repeatedItself
		return reply, nil
	}
	return Reply{}, badResponse("the reply stopped before it was done")
}

const repeatedItself = "the reply repeated itself until it was stopped"

// endsInRepeats recognises a reply that Ollama dropped for repeating one token 31 times, spaces aside. It
// arrives exactly as a broken stream does, but is the model's fault, and must count as an invalid try.
func endsInRepeats(text string) bool {
	const repeats, longestToken = 30, 64
	if len(text)-len(strings.TrimRightFunc(text, unicode.IsSpace)) >= repeats {
		return true
	}
	text = strings.Join(strings.Fields(text), "")
	for size := 1; size <= longestToken && size*repeats <= len(text); size++ {
		if strings.HasSuffix(text, strings.Repeat(text[len(text)-size:], repeats)) {
			return true
		}
	}
	return false
}

// wireSeed fits a seed into the positive 32-bit numbers, which every server takes.
func wireSeed(seed uint64) int { return 1 + int(seed%(1<<31-1)) }

// inspectOllama learns the model's digest and trained context, to which Ollama silently cuts num_ctx.
func (c *Client) inspectOllama(ctx context.Context) (serverInfo, error) {
	shown, showErr := c.ollama().Show(ctx, &api.ShowRequest{Model: c.Model})
	var found serverInfo
	if showErr == nil {
		length, _ := shown.ModelInfo[fmt.Sprint(shown.ModelInfo["general.architecture"], ".context_length")].(float64)
		found.context = int(length)
	}
	list, err := c.ollama().List(ctx)
	if err != nil {
		return found, err
	}
	for _, m := range list.Models {
		found.models = append(found.models, strings.TrimSuffix(m.Name, ":latest"))
		if strings.EqualFold(m.Name, c.Model) || strings.EqualFold(m.Name, c.Model+":latest") {
			found.digest = m.Digest
		}
	}
	return found, showErr
}
