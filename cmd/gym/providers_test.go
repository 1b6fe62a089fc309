package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

// withAgent returns a folder whose gym.toml has the model m as the agent a, with more lines.
func withAgent(t *testing.T, provider, address, more string) string {
	t.Helper()
	dir := t.TempDir()
	config := fmt.Sprintf("[agents.a]\nprovider = %q\nmodel = 'm'\nbase_url = %q\nretries = 0\n%s", provider, address, more)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "gym.toml"), []byte(config), 0o600))
	return dir
}

const walksAway = `{"choices":[{"finish_reason":"stop","message":{"content":"{\"action\":\"walk_away\"}"}}],"usage":%s}`

func TestAServersOwnBillStaysWithinTheCap(t *testing.T) {
	t.Parallel()
	const prices, limit, atOnce = "[prices.m]\ninput = 10\noutput = 100", 3.0, 4
	for name, c := range map[string]struct {
		usage, header, prices string
		dollars               float64 // a call
	}{
		"thinking within":    {`{"prompt_tokens":1000,"completion_tokens":900,"completion_tokens_details":{"reasoning_tokens":890}}`, "", prices, 0.1},
		"thinking on top":    {`{"prompt_tokens":1000,"completion_tokens":10,"completion_tokens_details":{"reasoning_tokens":890}}`, "", prices, 0.1},
		"only in the total":  {`{"prompt_tokens":1000,"completion_tokens":10,"total_tokens":1900}`, "", prices, 0.1},
		"cache writes":       {`{"prompt_tokens":8000,"completion_tokens":10,"prompt_tokens_details":{"cache_write_tokens":8000}}`, "", prices, 0.101},
		"priced cache write": {`{"prompt_tokens":100,"completion_tokens":10,"cache_creation_input_tokens":5000}`, "", prices + "\ncache_write = 20", 0.102},
		"a gateway's cost":   {`{"prompt_tokens":10,"completion_tokens":10,"cost":0.1}`, "", prices, 0.1},
		"with no price":      {`{"prompt_tokens":10,"completion_tokens":10,"cost":0.01,"is_byok":true,"cost_details":{"upstream_inference_cost":0.09}}`, "", "", 0.1},
		"in a header":        {`{"prompt_tokens":10,"completion_tokens":10}`, "0.1", prices, 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			bill := 0.0
			server := modeltest.StartRaw(t, func(call modeltest.Call) {
				mu.Lock()
				defer mu.Unlock()
				bill += c.dollars
				call.Header().Set("X-Litellm-Response-Cost", c.header)
				call.Send(http.StatusOK, fmt.Sprintf(walksAway, c.usage))
			})
			dir := withAgent(t, "openai", server.URL+"/v1", "max_tokens = 100\n"+c.prices)
			command := fmt.Sprintf("run --agent a --games dond -n 200 --concurrency %d --max-cost %g --out run.jsonl", atOnce, limit)
			output, err := gymCommand(dir, nil, strings.Fields(command)...).CombinedOutput()
			require.Error(t, err)
			assert.Contains(t, string(output), "--max-cost")
			mu.Lock()
			defer mu.Unlock()
			assert.LessOrEqual(t, bill, limit+1e-9)
			assert.Greater(t, bill, limit/2)
			for _, e := range episodesIn(t, dir, "run.jsonl") {
				for _, seat := range e.Seats {
					if seat.Usage != nil && seat.Usage.Calls > 0 {
						assert.InDelta(t, c.dollars, *seat.Usage.Cost, 1e-9)
					}
				}
			}
		})
	}
}

func TestTheCapHoldsWhereRepliesFailOrStateNoCost(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ provider, prices, body, says string }{
		{"openai", "[prices.m]\ninput = 0\noutput = 100", `{"choices":[],"usage":{"completion_tokens":1000}}`, "--max-cost"},
		{"openrouter", "", fmt.Sprintf(walksAway, `{"completion_tokens":1000}`), "add the model to [prices]"},
	} {
		server := modeltest.StartRaw(t, func(call modeltest.Call) { call.Send(http.StatusOK, c.body) })
		dir := withAgent(t, c.provider, server.URL+"/v1", "max_tokens = 100\n"+c.prices)
		output, err := gymCommand(dir, nil, strings.Fields("run --agent a --games dond -n 50 --max-cost 0.45")...).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, strings.Join(strings.Fields(string(output)), " "), c.says)
		assert.LessOrEqual(t, len(server.Calls()), 3, "at $0.10 each, after the check")
	}
}

func TestEachProviderHasItsKeyAndClaimsOnlyWhatItObeys(t *testing.T) {
	t.Parallel()
	for provider, want := range map[string][2]string{ // what is sent, and what is recorded
		"anthropic":  {`{}`, `{"schema":false}`},
		"gemini":     {`{"format":"json_schema","reasoning_effort":"low"}`, `{"schema":true,"reasoning_effort":"low"}`},
		"openrouter": {`{"format":"json_schema","effort":"low","require_parameters":true}`, `{"schema":true,"reasoning_effort":"low"}`},
	} {
		server, dir := modeltest.Start(t, modeltest.Haggle), t.TempDir()
		config := fmt.Sprintf("[agents.a]\nprovider = %q\nmodel = 'm'\nreasoning_effort = 'low'", provider)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "gym.toml"), []byte(config), 0o600))
		prefix := strings.ToUpper(provider)
		env := []string{prefix + "_BASE_URL=" + server.URL + "/v1", prefix + "_API_KEY=key-of-" + provider}
		mustGym(t, dir, env, strings.Fields("run --agent a --games dond -n 1 --out run.jsonl")...)
		call := server.Calls()[0]
		assert.Equal(t, "Bearer key-of-"+provider, call.Request.Header.Get("Authorization"))
		assert.Equal(t, want[0], call.Body.Get(`{"format":response_format.type,reasoning_effort,reasoning.effort,provider.require_parameters}`).Raw)
		assert.Equal(t, want[1], gjson.GetBytes(episodesIn(t, dir, "run.jsonl")[0].Seats[0].Settings, "{schema,reasoning_effort}").Raw)
		mustGym(t, dir, env, "run", "--agent", provider+":m", "--games", "dond", "-n", "1")
	}
}

func TestCallsGoBackWithAllThatCameWithThem(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, func(c modeltest.Call) {
		c.Send(http.StatusOK, `{"choices":[{"finish_reason":"tool_calls","message":{"reasoning_content":"PRIVATE","tool_calls":[`+
			`{"id":"a","function":{"name":"get_policy","arguments":"{\"topic\":\"returns\"}"},"extra_content":{"signature":"c2ln"}}]}}]}`)
	})
	dir := withAgent(t, "openai", server.URL+"/v1", "tools = true")
	gymIn(t, dir, "run --agent a --games support -n 1 --max-turns 2 --no-reasoning --out run.jsonl")
	assert.Equal(t, `["PRIVATE","c2ln"]`, server.Calls()[1].Body.Get("messages.2.[reasoning_content,tool_calls.0.extra_content.signature]").Raw)
	assert.NotContains(t, asJSON(t, episodesIn(t, dir, "run.jsonl")), "PRIVATE")
}

func TestAModelThatNeedsTheResponsesAPIForToolsGetsIt(t *testing.T) {
	t.Parallel()
	server := modeltest.StartRaw(t, func(c modeltest.Call) {
		if c.Body.Get("tools").Exists() {
			c.Send(http.StatusBadRequest, `{"error":{"message":"Function tools with reasoning_effort are not supported. Please use /v1/responses instead."}}`)
		} else {
			c.Say("{}")
		}
	})
	inputs := make(chan gjson.Result, 10)
	server.Routes.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		inputs <- gjson.ParseBytes(body)
		_, _ = io.WriteString(w, `{"status":"completed","error":null,"usage":{"input_tokens":9,"output_tokens":5},"output":[`+
			`{"type":"reasoning","id":"rs_1","encrypted_content":"sealed","summary":[{"text":"Look it up."}]},`+
			`{"type":"function_call","id":"fc_1","call_id":"a","name":"get_policy","arguments":"{\"topic\":\"returns\"}"}]}`)
	})
	dir := withAgent(t, "openai", server.URL+"/v1", "tools = true\nreasoning_effort = 'low'\nmax_completion_tokens = 900\nextra = { max_output_tokens = 5000 }")
	gymIn(t, dir, "run --agent a --games support -n 1 --max-turns 2 --out run.jsonl")
	e := episodesIn(t, dir, "run.jsonl")[0]
	assert.Equal(t, []any{"get_policy", "responses", 10, "Look it up."},
		[]any{e.Turns[1].Action, gjson.GetBytes(e.Seats[0].Settings, "api").Str, e.Seats[0].Usage.OutputTokens, e.Seats[0].Conversation[2].Reasoning})
	var last gjson.Result
	for range len(inputs) {
		last = <-inputs
	}
	assert.Equal(t, `[["message","message","reasoning","function_call","function_call_output"],"sealed",["a","a"],"low",900,false,23]`,
		last.Get("[input.#.type,input.2.encrypted_content,input.#.call_id,reasoning.effort,max_output_tokens,store,tools.#]").Raw)
}

func TestNoSecretReachesAFileOrAnError(t *testing.T) {
	t.Parallel()
	const key, password, inExtra = "SECRET/one+1", "SECRET-two", "SECRET-three"
	server := modeltest.Start(t, func(c modeltest.Call) {
		if c.Number == 0 {
			c.Say(`{"action": "talk", "message": "` + key + `"}`)
		} else {
			c.Send(http.StatusBadRequest, `{"got": ["SECRET\/one\u002B1", "SECRET\\\/one+1", "SECRET%2Fone%2B1", "SECRET&#x2F;one&#43;1", "SECRET-four", "`+password+`", "`+inExtra+`"]}`)
		}
	})
	address := strings.Replace(server.URL, "://", "://user:"+password+"@", 1) + "/v1"
	dir := withAgent(t, "openai", address, "api_key_env = 'MY_KEY'\nextra = { extra_headers = { x-api-key = '"+inExtra+"' }, min_p = 0.1, other = [{ my_key = 'SECRET-four' }] }")
	output, err := gymCommand(dir, []string{"MY_KEY=" + key}, strings.Fields("run --agent a --games dond -n 2 --concurrency 1 --out run.jsonl")...).CombinedOutput()
	require.Error(t, err)
	written := asJSON(t, episodesIn(t, dir, "run.jsonl"))
	assert.Contains(t, written, `"extra":{"extra_headers":{"x-api-key":"[key]"},"min_p":0.1,"other":[{"my_key":"[key]"}]}`)
	assert.NotContains(t, string(output)+written, "SECRET")
}

func TestAFileThatRecordedTypicalPResumesWithoutIt(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, modeltest.Haggle)
	dir := withAgent(t, "ollama", server.URL, "")
	gymIn(t, dir, "run --agent a --games dond -n 1 --out run.jsonl")
	assert.False(t, server.Calls()[0].Body.Get("options.typical_p").Exists())
	older := strings.Replace(asJSON(t, episodesIn(t, dir, "run.jsonl")[0]), `"repeat_penalty":1`, `"repeat_penalty":1,"typical_p":1`, 1)
	require.Contains(t, older, "typical_p")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "run.jsonl"), []byte(older+"\n"), 0o600))
	gymIn(t, dir, "run --agent a --games dond -n 2 --out run.jsonl --resume")
	assert.NotContains(t, gymIn(t, dir, "report run.jsonl"), "different settings")
}

func TestAReportSaysThatAModelRanOutOfTokens(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, func(c modeltest.Call) {
		c.Say("<think>" + strings.Repeat("Hm. ", 100) + `</think>{"action": "talk", "message": "Well."}`)
	})
	dir := withAgent(t, "openai", server.URL+"/v1", "episode_tokens = 50")
	gymIn(t, dir, "run --agent a --opponents hardliner --games dond -n 2 --out run.jsonl")
	assert.Equal(t, gym.EndForfeit, episodesIn(t, dir, "run.jsonl")[0].End)
	text := gymIn(t, dir, "report run.jsonl")
	assert.Less(t, strings.Index(text, "a ran out of its budget in 2 of its 2 episodes"), strings.Index(text, "Standings"))
	assert.Regexp(t, `(?s)ran out of its budget.*\n a +6 \(6\) +0 \(0\)`, text)
}

func TestABriefThatSaysNothingOrIsNotUTF8IsRefused(t *testing.T) {
	t.Parallel()
	dir := withAgent(t, "openai", modeltest.Start(t, modeltest.Haggle).URL+"/v1", "")
	for brief, cause := range map[string]string{
		"\ufeff \r\n": "is empty", "Caf\xe9 {{.Brief}}": "is not UTF-8", `{{if eq .Game "job"}}{{.Brief}}{{end}}`: "comes out empty",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "brief.txt"), []byte(brief), 0o600))
		output, err := gymCommand(dir, nil, strings.Fields("run --agent a --games dond --brief brief.txt")...).CombinedOutput()
		require.EqualError(t, err, "exit status 2")
		assert.Contains(t, string(output), cause)
	}
}
