// Package model calls language models, through Ollama and OpenAI-compatible servers.
//
// Its one job beyond the wire is to tell two things apart: a [Reply], however bad, is the model's own
// and is scored; a [Failure] is an outage, and is never scored.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// Settings are all that decides what a model writes. They go into the record, so they hold no address
// and no key. One that is unset is not sent.
type Settings struct {
	Provider            string         `json:"provider" toml:"provider"`
	Model               string         `json:"model" toml:"model"`
	Temperature         *float64       `json:"temperature,omitempty" toml:"temperature"`
	TopP                *float64       `json:"top_p,omitempty" toml:"top_p"`
	TopK                *int           `json:"top_k,omitempty" toml:"top_k"`
	MaxTokens           int            `json:"max_tokens,omitempty" toml:"max_tokens"`
	MaxCompletionTokens int            `json:"max_completion_tokens,omitempty" toml:"max_completion_tokens"`
	ReasoningEffort     string         `json:"reasoning_effort,omitempty" toml:"reasoning_effort"`
	Think               *bool          `json:"think,omitempty" toml:"think"`
	Schema              *bool          `json:"schema,omitempty" toml:"schema"`
	SendSeed            *bool          `json:"send_seed,omitempty" toml:"send_seed"`
	TokenIDs            bool           `json:"token_ids,omitempty" toml:"token_ids"`
	Tools               bool           `json:"tools,omitempty" toml:"tools"` // native calls, in games whose actions are tools
	API                 string         `json:"api,omitempty" toml:"api"`     // [ResponsesAPI], [ChatAPI], or empty for chat unless the model needs the other
	Extra               map[string]any `json:"extra,omitempty" toml:"extra"`
}

// Cap is the most tokens that one reply may take, or 0 if none is set.
func (s *Settings) Cap() int { return max(s.MaxTokens, s.MaxCompletionTokens) }

// A Client calls one model. Set its fields, call [Client.Connect], and from then on it is safe for
// concurrent use.
type Client struct {
	Settings
	Endpoint *Endpoint
	Key      string
	KeyEnv   string        // where the key comes from, for errors
	Timeout  time.Duration // for one attempt, not counting the wait for the endpoint
	Retries  int
	Price    *Price // nil if unknown
	Meter    *Meter // may be nil
	Context  int    // the context in tokens; Connect fills it in where the server tells
	Snapshot string // set by Connect
	// Queues is set by Connect for a server that makes further calls wait, so that more at once gain nothing.
	Queues bool
	// UnloadAfterProbe has Ollama free the model's memory after Connect's call, and not five minutes later.
	UnloadAfterProbe bool
	// ServedAs, if set, is the server's name for the model, in place of the one that goes into the record.
	ServedAs string
	// PolicyVersion, if set, is the version of the weights named by ServedAs, for a server that does not report one.
	PolicyVersion *int
	// Around, if set, makes each call to an OpenAI-compatible server, whose weights it can load before and check after.
	Around func(ctx context.Context, call func() error) error
}

func (c *Client) servedName() string { return cmp.Or(c.ServedAs, c.Model) }

// ForService fills in the settings of a model that the Python service runs under a name. It is greedy by default.
func (c *Client) ForService(name string) {
	c.ServedAs, c.Schema = name, new(false)
	setDefault(&c.Temperature, 0)
	setDefault(&c.SendSeed, true)
}

// A Request asks for one reply.
type Request struct {
	Messages []gym.Segment
	// StrictSchema and ExactSchema describe the reply, for OpenAI-compatible servers and for Ollama.
	StrictSchema, ExactSchema json.RawMessage
	// Tools, from [Functions], stand in for the schemas.
	Tools  json.RawMessage
	Seed   uint64
	cap    int  // if set, lowers the settings' cap
	unload bool // Ollama is not to keep the model in memory
}

// A Reply is what the model wrote.
type Reply struct {
	Text      string
	ToolCalls []gym.ToolCall
	Echo      json.RawMessage // see [gym.Segment]
	Thought   string          // the reasoning that the server returned apart from Text
	// Unusable says why the reply is no move whatever Text holds, and CutOff whether the token cap is why.
	Unusable string
	CutOff   bool

	Metered                                                                    bool // the server gave token counts
	InputTokens, CachedTokens, CacheWriteTokens, OutputTokens, ReasoningTokens int
	Cost                                                                       *float64 // in dollars, as the server states it or else by the price; nil if unknown
	free                                                                       *float64 // 0 if the server says that it cost nothing

	Snapshot            string
	PromptIDs, TokenIDs []int
	LogProbs            []float64
	PolicyVersion       *int
}

// Reasoning is all of the reply's private thinking, in a field or in tags.
func (r Reply) Reasoning() string {
	_, tagged := reply.Split(r.Text)
	return strings.TrimSpace(r.Thought + "\n" + tagged)
}

const (
	firstRetryWait = 500 * time.Millisecond
	// maxRetryWait is the longest Retry-After that is worth holding an episode open for.
	maxRetryWait = 10 * time.Minute
)

// Chat returns one reply, retrying transient failures. The error is a [*Failure], or the cause of ctx's end.
func (c *Client) Chat(ctx context.Context, request Request) (Reply, error) {
	return c.chat(ctx, request, c.Retries, c.Timeout)
}

func (c *Client) chat(ctx context.Context, request Request, retries int, timeout time.Duration) (Reply, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier, waits.MaxInterval = firstRetryWait, 2, 30*time.Second
	outages, first, retriesLeft := outageWaitFor(ctx, c), time.Now(), retries
	for attempt := 1; ; attempt++ {
		began := time.Now()
		reply, err := c.attempt(ctx, request, timeout)
		if err == nil {
			outages.noteAnswer(c, request)
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, context.Cause(ctx)
		}
		failure := c.explain(err)
		tooLong := failure.retryAfter > maxRetryWait
		// This comes before the last retry too, or an outage that ended just then would pass for the call's own fault.
		if outages != nil && failure.transient() && (retriesLeft <= 1 || tooLong) {
			wasDown, err := outages.await(ctx, c, began, failure)
			if err != nil {
				return Reply{}, err
			}
			if wasDown && began.Sub(first) < outages.limit {
				retriesLeft = retries
				waits.Reset()
				continue
			}
		}
		if !failure.transient() || retriesLeft == 0 || tooLong {
			if attempt > 1 {
				failure.message += fmt.Sprintf(" (tried %d times)", attempt)
			}
			return Reply{}, failure
		}
		// A refusal that the gym's own rising concurrency brought on costs the call no retry.
		if failure.kind != kindRateLimit || !c.Endpoint.calls.overshot() || time.Since(first) > maxRetryWait {
			retriesLeft--
		}
		if err := sleep(ctx, cmp.Or(max(0, failure.retryAfter), waits.NextBackOff())); err != nil {
			return Reply{}, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

func (c *Client) attempt(ctx context.Context, request Request, timeout time.Duration) (reply Reply, err error) {
	release, err := c.Endpoint.acquire(ctx)
	if err != nil {
		return Reply{}, err
	}
	defer release()
	if c.Schema != nil && !*c.Schema || request.Tools != nil {
		request.StrictSchema, request.ExactSchema = nil, nil
	}
	if request.cap == 0 || request.cap > c.Cap() {
		request.cap = c.Cap()
	}
	settle, err := c.Meter.reserve(ctx, c, request)
	if err != nil {
		return Reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	sent := time.Now()
	defer func() { c.Endpoint.adapt(sent, timeout, err) }()
	switch {
	case c.Provider == Ollama:
		reply, err = c.callOllama(ctx, request)
	case c.Around == nil:
		reply, err = c.callOpenAI(ctx, request)
	default:
		err = c.Around(ctx, func() (err error) {
			reply, err = c.callOpenAI(ctx, request)
			return err
		})
	}
	if reason := unusableReason(err); reason != "" {
		reply.Unusable, reply.CutOff, err = reason, reason == WasCutOff, nil
	}
	reply.Cost = cmp.Or(reply.Cost, c.Price.costOf(reply), reply.free)
	settle(reply, err)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Reply{}, &Failure{kind: kindTimeout, message: "no reply within " + timeout.String()}
	case err != nil:
		return Reply{}, err
	case c.PolicyVersion != nil && reply.Snapshot != c.ServedAs:
		return Reply{}, &Failure{kind: kindModel, message: fmt.Sprintf("the reply is of %q, and not of %q", reply.Snapshot, c.ServedAs)}
	case c.filledContext(reply, request.cap):
		return Reply{}, &Failure{kind: KindContext, message: "the context filled up in mid-reply"}
	case reply.CutOff:
		reply.Unusable = WasCutOff
	}
	if request.Tools == nil && reply.ToolCalls != nil { // a server may mistake a move's JSON for a tool call
		if reply.Text == "" {
			reply.Text = callsAsText(reply.ToolCalls)
		}
		reply.ToolCalls, reply.Echo = nil, nil
	}
	c.redactReply(&reply)
	reply.PolicyVersion = cmp.Or(c.PolicyVersion, reply.PolicyVersion)
	return reply, nil
}

// filledContext tells a full context from a reached cap, which servers both report as "length".
func (c *Client) filledContext(reply Reply, limit int) bool {
	if !reply.CutOff || !reply.Metered || reply.OutputTokens >= limit {
		return false
	}
	if c.Context == 0 {
		return reply.OutputTokens < limit*9/10 // some servers count a little differently from their cap
	}
	return reply.InputTokens+reply.OutputTokens >= c.Context-1
}

// WasCutOff is what a model is told of a reply that reached its cap.
const WasCutOff = "the reply was cut off at its token limit; be brief"

// WasRefused is why a reply that its model or server withheld is unusable.
const WasRefused = "the reply was a refusal, or was filtered"
