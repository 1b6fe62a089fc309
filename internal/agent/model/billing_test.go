package model

import (
	"net/http"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestUsageIsReadAtItsLargest(t *testing.T) {
	for usage, want := range map[string][5]int{ // input, cached, written, output, reasoning
		`{"prompt_tokens":200,"completion_tokens":10,"total_tokens":1110,"completion_tokens_details":{"reasoning_tokens":900}}`:                    {200, 0, 0, 910, 900},
		`{"prompt_tokens":200,"completion_tokens":910,"total_tokens":1110,"completion_tokens_details":{"reasoning_tokens":900}}`:                   {200, 0, 0, 910, 900},
		`{"prompt_tokens":100,"completion_tokens":25,"total_tokens":1125}`:                                                                         {100, 0, 0, 1025, 1000},
		`{"prompt_tokens":100,"completion_tokens":25,"prompt_tokens_details":{"cached_tokens":60},"reasoning_tokens":70}`:                          {100, 60, 0, 95, 70},
		`{"completion_tokens_details":{"reasoning_tokens":2},"prompt_tokens_details":{"cached_tokens":6},"prompt_tokens":9,"completion_tokens":5}`: {9, 6, 0, 5, 2},
		`{"prompt_tokens_details":{"cached_tokens":6},"completion_tokens_details":{"reasoning_tokens":2},"prompt_tokens":9,"completion_tokens":5}`: {9, 6, 0, 5, 2},
		`{"input_tokens":5,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"output_tokens":7,"total_tokens":102}`:                    {95, 60, 30, 7, 0},
		`{"prompt_tokens":-5,"completion_tokens":3}`: {0, 0, 0, 3, 0},
	} {
		var r Reply
		r.readUsage(gjson.Parse(usage), nil)
		assert.Equal(t, want, [5]int{r.InputTokens, r.CachedTokens, r.CacheWriteTokens, r.OutputTokens, r.ReasoningTokens}, usage)
	}
}

func TestThinkingIsEstimatedHoweverItIsSet(t *testing.T) {
	for settings, want := range map[string]int{
		``: 0, `think = true`: 600, `reasoning_effort = "low"`: 600, `model = "google/gemini-3-pro"`: 600, "model = 'gpt-5.2'\nreasoning_effort = 'none'": 0,
		`extra = { thinking = { type = "enabled", budget_tokens = 4000 } }`: 4000, `extra = { thinking = { type = "disabled" } }`: 0,
		`extra = { reasoning = { effort = "high", exclude = false } }`: 600, `extra = { chat_template_kwargs = { enable_thinking = true } }`: 600,
		`extra = { extra_body = { google = { thinking_config = { thinking_budget = 0 } } } }`: 0, `extra = { num_thread = 4 }`: 0,
	} {
		var s Settings
		require.NoError(t, toml.Unmarshal([]byte(settings), &s))
		assert.Equal(t, want, s.ThinkingTokens(600), settings)
	}
}

func TestAnErrorIsTheModelsOnlyIfItBlamesTheReply(t *testing.T) {
	for _, c := range []struct {
		status               int
		body, kind, unusable string
	}{
		{400, `{"error":{"message":"Failed to generate JSON.","code":"json_validate_failed"}}`, "", WasGarbled},
		{400, `{"error":{"message":"Failed to call a function.","code":"tool_use_failed"}}`, "", WasGarbled},
		{500, `{"error":"XML syntax error on line 5"}`, "", WasGarbled},
		{400, `{"error":{"message":"Could not finish the message because max_tokens or model output limit was reached."}}`, "", WasCutOff},
		{400, `{"error":{"message":"Output blocked by content filtering policy"}}`, "", WasRefused},
		{403, `{"error":{"message":"It requires moderation.","metadata":{"flagged_input":"tool_use_failed insufficient_quota"}}}`, kindRequest, ""},
		{400, `{"error":{"message":"The response was filtered due to the prompt.","code":"content_filter"}}`, kindRequest, ""},
		{403, `{"error":{"message":"Forbidden"}}`, kindAuth, ""},
		{400, `[{"error":{"message":"API key not valid."}}]`, kindAuth, ""},
		{400, `[{"error":{"message":"Invalid JSON payload received. Unknown name \"seed\": Cannot find field."}}]`, kindSettings, ""},
		{400, `[{"error":{"message":"The input token count (134123) exceeds the maximum number of tokens allowed."}}]`, KindContext, ""},
	} {
		failure := statusFailure(c.status, http.Header{}, []byte(c.body))
		assert.Equal(t, c.unusable, unusableReason(failure), c.body)
		if c.kind != "" {
			assert.Equal(t, c.kind, failure.kind, c.body)
		}
	}
}
