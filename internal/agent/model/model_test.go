package model

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// scriptedServer answers in memory, so that tests of waiting can run on synctest's clock.
type scriptedServer struct {
	refusals []http.Header
	times    []time.Duration
	start    time.Time
}

func (s *scriptedServer) RoundTrip(*http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"choices":[{"message":{"content":"hi"}}]}`))}
	if n := len(s.times); n < len(s.refusals) {
		response.StatusCode, response.Header = http.StatusTooManyRequests, s.refusals[n]
	}
	s.times = append(s.times, time.Since(s.start))
	return response, nil
}

func (s *scriptedServer) client(t *testing.T, perMinute float64) *Client {
	t.Helper()
	address, err := ParseURL("http://user:secret@model.invalid/v1/chat/completions")
	require.NoError(t, err)
	s.start = time.Now()
	endpoint := NewEndpoint(address, 1, perMinute)
	endpoint.http.Transport = statusChecker{s}
	return &Client{Settings: Settings{Provider: OpenAI, Model: "m"}, Endpoint: endpoint, Timeout: time.Second, Retries: 4}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &scriptedServer{refusals: []http.Header{
			{"Retry-After-Ms": {"250"}, "Retry-After": {"1"}},
			{"Retry-After": {"7"}},
			{"Retry-After": {time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)}},
		}}
		reply, err := server.client(t, 0).Chat(t.Context(), Request{})
		require.NoError(t, err)
		assert.Equal(t, "hi", reply.Text)
		assert.Equal(t, []time.Duration{0, 250 * time.Millisecond, 7250 * time.Millisecond, time.Minute}, server.times)
	})
}

func TestRetriesBackOffAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &scriptedServer{refusals: make([]http.Header, 99)}
		_, err := server.client(t, 0).Chat(t.Context(), Request{})
		require.ErrorContains(t, err, "m at http://model.invalid/v1: 429")
		require.Len(t, server.times, 5)
		for i, at := range server.times[1:] {
			assert.InEpsilon(t, float64(firstRetryWait<<i), float64(at-server.times[i]), 0.501)
		}
	})
}

func TestTheRateLimitSpacesCallsAndIsNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &scriptedServer{}
		client := server.client(t, 15)
		for range 3 {
			_, err := client.Chat(t.Context(), Request{})
			require.NoError(t, err)
		}
		assert.Equal(t, []time.Duration{0, 4 * time.Second, 8 * time.Second}, server.times)
	})
}

func TestCachedTokensHaveTheirOwnPrice(t *testing.T) {
	price := Price{Input: new(2.0), Output: new(8.0)}
	assert.InDelta(t, 2.8, price.Cost(1e6, 4e5, 1e5), 1e-12)
	price.CachedInput = new(0.5)
	assert.InDelta(t, 2.2, price.Cost(1e6, 4e5, 1e5), 1e-12)
}

func TestContentInParts(t *testing.T) {
	reply, err := readCompletion(gjson.Parse(`{"choices":[{"finish_reason":"stop","message":{"content":
		[{"type":"thinking","text":"secret"},{"type":"text","text":"a"},{"type":"text","text":"b"}]}}]}`))
	require.NoError(t, err)
	assert.Equal(t, "ab", reply.Text)
}

func TestWhatAGeminiModelBrokeIsItsOwnInvalidTry(t *testing.T) {
	for finish, want := range map[string]string{
		"function_call_filter: MALFORMED_FUNCTION_CALL": WasGarbled, "MALFORMED_RESPONSE": WasGarbled, "TOO_MANY_TOOL_CALLS": WasGarbled,
		"content_filter: PROHIBITED_CONTENT": WasRefused, "LANGUAGE": WasRefused,
	} {
		reply, err := readCompletion(gjson.Parse(`{"choices":[{"finish_reason":"` + finish + `"}]}`))
		require.NoError(t, err, finish)
		assert.Equal(t, want, reply.Unusable, finish)
	}
}

func TestATableInExtraKeepsTheSettingsThatTheRecordClaims(t *testing.T) {
	client := &Client{Settings: Settings{Provider: OpenRouter, ReasoningEffort: "low", Extra: map[string]any{
		"reasoning": map[string]any{"summary": "auto", "effort": "high"}, "text": map[string]any{"verbosity": "low"},
		"provider": map[string]any{"sort": "price"},
	}}}
	sent := func(body object, paths string) string {
		text, err := json.Marshal(body)
		require.NoError(t, err)
		return gjson.GetBytes(text, paths).Raw
	}
	request := Request{StrictSchema: []byte(probeSchema)}
	assert.JSONEq(t, `{"reasoning":{"effort":"low","summary":"auto"},"provider":{"require_parameters":true,"sort":"price"}}`,
		sent(client.openAIBody(request), "{reasoning,provider}"))
	assert.JSONEq(t, `["low","auto","json_schema","low"]`,
		sent(client.responsesBody(request), "[reasoning.effort,reasoning.summary,text.format.type,text.verbosity]"))
}
