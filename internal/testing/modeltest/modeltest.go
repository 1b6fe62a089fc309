// Package modeltest is a local server for tests with both Ollama's API and OpenAI's.
package modeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
)

// Every reply reports this usage.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// A Call is one chat request, and the means to answer it.
type Call struct {
	http.ResponseWriter
	Request *http.Request
	Body    gjson.Result
	// Number counts the calls of episodes, from 0. It is -1 for the call that checks a model before a run.
	Number int
}

// A Server answers chat requests with its handler.
type Server struct {
	URL string // Ollama's address; with /v1, the OpenAI-compatible one
	// Routes takes handlers for the other paths, which otherwise give 404.
	Routes *http.ServeMux

	mu    sync.Mutex
	calls []Call
}

// Start serves until the test ends. The check before a run always succeeds.
func Start(t testing.TB, handle func(Call)) *Server {
	t.Helper()
	return StartRaw(t, func(c Call) {
		if c.Number < 0 {
			c.Say("{}")
		} else {
			handle(c)
		}
	})
}

// StartRaw is [Start], but the handler also gets the check before a run.
func StartRaw(t testing.TB, handle func(Call)) *Server {
	t.Helper()
	s := &Server{Routes: http.NewServeMux()}
	chat := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		call := Call{ResponseWriter: w, Request: r, Body: gjson.ParseBytes(body), Number: -1}
		if call.Body.Get("messages.0.role").Str == "system" {
			s.mu.Lock()
			call.Number = len(s.calls)
			s.calls = append(s.calls, call)
			s.mu.Unlock()
		}
		handle(call)
	}
	s.Routes.HandleFunc("POST /api/chat", chat)
	s.Routes.HandleFunc("POST /v1/chat/completions", chat)
	server := httptest.NewServer(s.Routes)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Answer makes another path give a fixed body.
func (s *Server) Answer(path, body string) {
	s.Routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
}

// Calls returns the calls of episodes so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Last is the content of the conversation's last message.
func (c Call) Last() string { return c.Body.Get("messages.@reverse.0.content").Str }

// Send answers with a status and a body.
func (c Call) Send(status int, body string) {
	c.WriteHeader(status)
	_, _ = io.WriteString(c, body)
}

// Say answers with a finished reply.
func (c Call) Say(text string) { c.Finish(text, "stop") }

type object = map[string]any

func (c Call) isOllama() bool { return c.Request.URL.Path == "/api/chat" }

// Finish answers with a reply that ended for a given reason.
func (c Call) Finish(text, reason string) {
	c.reply(object{"role": "assistant", "content": text}, reason)
}

// Think answers with a finished reply, and reasoning in a field of its own.
func (c Call) Think(reasoning, text string) {
	c.reply(object{"role": "assistant", "content": text, "reasoning_content": reasoning, "thinking": reasoning}, "stop")
}

func (c Call) reply(message object, reason string) {
	body := object{
		"model":   c.Body.Get("model").Str + "-snapshot",
		"choices": []object{{"message": message, "finish_reason": reason}},
		"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens},
	}
	if c.isOllama() {
		body = object{"message": message, "done": true, "done_reason": reason}
		body["prompt_eval_count"], body["eval_count"] = InputTokens, OutputTokens
	}
	_ = json.NewEncoder(c).Encode(body)
}

// Haggle plays any bargaining game legally, from the prompt alone: it repeats the brief's example offer,
// and accepts from its third move on.
func Haggle(c Call) {
	if len(c.Body.Get("messages").Array()) > 5 && strings.Contains(c.Last(), "offer, accept,") {
		c.Say(`{"message": "Fine.", "action": "accept", "terms": null}`)
		return
	}
	for line := range strings.Lines(c.Body.Get("messages.0.content").Str) {
		if strings.Contains(line, `"action": "offer"`) {
			c.Say(line)
			return
		}
	}
	c.Say(`{"action": "walk_away"}`)
}

// CallTools answers with native calls.
func (c Call) CallTools(calls ...gym.ToolCall) {
	var written []object
	reason := "tool_calls"
	for _, call := range calls {
		function := object{"name": call.Name, "arguments": call.Arguments}
		if c.isOllama() {
			function["arguments"], reason = json.RawMessage(call.Arguments), "stop"
		}
		written = append(written, object{"id": call.ID, "function": function})
	}
	c.reply(object{"role": "assistant", "tool_calls": written}, reason)
}
