package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

const (
	inspectTimeout  = 8 * time.Second
	inspectAttempts = 3
	inspectPause    = 200 * time.Millisecond
	probeTimeout    = 45 * time.Second
	probeCap        = 16
	// defaultCap bounds the replies of self-hosted models, or one that rambles would turn a lost move
	// into a timeout.
	defaultCap = 512
)

// serverInfo is what a server says about itself and a model. Any of it may be missing.
type serverInfo struct {
	models  []string
	owner   string
	context int // in tokens
	digest  string
	// shutdown is the date on which the model is to be retired.
	shutdown string
}

// probeSchema uses each feature of the games' schemas.
const probeSchema = `{"type":"object","properties":{"ready":{"type":"string","enum":["yes"]},` +
	`"count":{"anyOf":[{"type":"integer","minimum":0,"maximum":3},{"type":"null"}]}},` +
	`"required":["ready","count"],"additionalProperties":false}`

// Connect fills in the settings that depend on the server, and makes one small call, so that a dead server
// or a refused name, key or setting is found before a run.
//
// fit is called once the reply cap is known. It is given the model's context length (0 if unknown), and returns
// the length to ask Ollama for. tools are those that the run will send, if any.
func (c *Client) Connect(ctx context.Context, tools json.RawMessage, fit func(available int) (int, error), warn func(string)) error {
	found, err := c.inspect(ctx, warn)
	if err != nil {
		return err
	}
	c.fillDefaults(found, warn)
	c.dropIgnored(warn)
	c.Queues = Hosts[c.Provider] == nil || found.owner == "library" || found.owner == "llamacpp"
	if found.shutdown != "" {
		warn(fmt.Sprintf("%s says that %s will be shut down on %s", c.Endpoint, c.Model, quote.Clip(found.shutdown, 40)))
	}
	configured := c.Context
	if configured == 0 || found.context > 0 && found.context < configured {
		c.Context = found.context
	}
	wanted, err := fit(c.Context)
	if err != nil {
		return &Failure{kind: kindSettings, message: err.Error()}
	}
	if c.Provider == Ollama && configured == 0 {
		c.Context = min(wanted, cmp.Or(c.Context, wanted))
	}

	reply, err := c.probe(ctx, tools, warn)
	c.Snapshot = cmp.Or(found.digest, reply.Snapshot)
	failure, failed := errors.AsType[*Failure](err)
	switch {
	case !failed:
		if reply.Thought != "" && c.Cap() > 0 && c.Cap() <= defaultCap {
			warn(fmt.Sprintf("%s thinks before it answers, and thinking counts toward its cap of %d tokens a reply: "+
				"raise max_tokens for it in gym.toml, or it will lose moves", c.Model, c.Cap()))
		}
		return err
	case failure.transient() && failure.kind != kindUnreachable:
		// The server is alive and has refused nothing. If this goes on, the run will stop itself.
		warn("a first call failed: " + failure.message)
		return nil
	case failure.kind == kindRequest:
		failure.kind = kindSettings
	case failure.kind == kindModel && names.Index(c.Model, found.models) < 0:
		if nearest, ok := names.Nearest(c.Model, found.models); ok {
			failure.message += fmt.Sprintf(". The server lists %q", nearest)
		}
	}
	return failure
}

// inspect fails only where the server does not answer at all. What it learns decides settings, so it retries
// a transient failure, and warns if it must go on without an answer.
func (c *Client) inspect(ctx context.Context, warn func(string)) (found serverInfo, err error) {
	limited, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	ask := c.inspectOpenAI
	if c.Provider == Ollama {
		ask = c.inspectOllama
	}
	for attempt := range inspectAttempts {
		time.Sleep(time.Duration(attempt) * inspectPause)
		if found, err = ask(limited); err == nil {
			return found, nil
		}
		switch failure := c.explain(err); {
		case ctx.Err() != nil:
			return found, context.Cause(ctx)
		case limited.Err() != nil:
			return found, c.explain(&Failure{kind: kindUnreachable, message: "no answer within " + inspectTimeout.String()})
		case failure.kind == kindUnreachable:
			return found, failure
		case !failure.transient():
			return found, nil
		}
	}
	warn(fmt.Sprintf("%s did not describe %s, so only its configured context and reply cap apply", c.Endpoint, c.Model))
	return found, nil
}

func (c *Client) fillDefaults(found serverInfo, warn func(string)) {
	if c.Provider == Ollama {
		c.fillOllamaDefaults()
		return
	}
	switch found.owner {
	case "library":
		warn(fmt.Sprintf("%s is Ollama's /v1, which silently drops turns that do not fit its context: use ollama:%s", c.Endpoint, c.Model))
		fallthrough
	case "vllm", "llamacpp":
		setDefault(&c.SendSeed, c.API != ResponsesAPI)
		if c.Cap() == 0 {
			c.MaxTokens = defaultCap
		}
	}
}

var probeRequest = Request{
	Messages:     []gym.Segment{{Role: "user", Content: `Reply with this JSON: {"ready": "yes", "count": null}`}},
	StrictSchema: []byte(probeSchema), ExactSchema: []byte(probeSchema),
}

// shortened caps a request whose reply is not wanted.
func (c *Client) shortened(request Request) Request {
	// Reasoning models reject a cap that leaves no tokens for reasoning, or is below their budget for it.
	if c.MaxCompletionTokens == 0 && (Hosts[c.Provider] == nil || c.ThinkingTokens(0) == 0) {
		request.cap = probeCap
	}
	return request
}

// probe makes a first call. Unless the user set Schema, it also turns schemas off if the server rejects them.
// Where there are tools, a call with those comes before it.
func (c *Client) probe(ctx context.Context, tools json.RawMessage, warn func(string)) (Reply, error) {
	request := c.shortened(probeRequest)
	request.unload = c.UnloadAfterProbe
	timeout := min(c.Timeout, probeTimeout)
	if c.Provider == HF { // a large model on a CPU can take longer than probeTimeout
		timeout = c.Timeout
	}
	call := func(request Request) (Reply, error) {
		reply, err := c.chat(ctx, request, min(c.Retries, 1), timeout)
		if err != nil && c.Provider == OpenAI && c.API == "" && saysResponses.MatchString(strings.Split(err.Error(), ". Fix: ")[0]) {
			c.API = ResponsesAPI
			return c.chat(ctx, request, min(c.Retries, 1), timeout)
		}
		return reply, err
	}
	optional := c.Schema == nil
	setDefault(&c.Schema, true)
	if tools != nil {
		withTools := request
		withTools.Tools, withTools.unload = tools, false
		if reply, err := call(withTools); err != nil {
			return reply, err
		}
	}
	reply, err := call(request)
	if failure, failed := errors.AsType[*Failure](err); failed && optional && failure.mayBeCausedBySchema() {
		c.Schema = new(false)
		if reply, err = call(request); err == nil {
			warn(fmt.Sprintf("%s refuses JSON schemas, so its replies are not constrained", c.Model))
		}
	}
	return reply, err
}

func (f *Failure) mayBeCausedBySchema() bool {
	return f.kind == kindRequest || (f.kind == kindSettings || f.kind == kindServer) && f.aboutSchema
}
