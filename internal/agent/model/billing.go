package model

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"
)

// A Price is in dollars for a million tokens.
type Price struct {
	Input       *float64 `toml:"input"`
	CachedInput *float64 `toml:"cached_input"` // Input if unset
	CacheWrite  *float64 `toml:"cache_write"`  // cacheWriteMarkup x Input if unset
	Output      *float64 `toml:"output"`
}

// cacheWriteMarkup is Anthropic's and OpenAI's.
const cacheWriteMarkup = 1.25

// Cost gives the dollars that some tokens cost. cached is part of input.
func (p *Price) Cost(input, cached, output int) float64 {
	return (float64(input-cached)**p.Input + float64(cached)**cmp.Or(p.CachedInput, p.Input) + float64(output)**p.Output) / 1e6
}

// costOf is a reply's cost by its counts, or nil if they or the price are unknown.
func (p *Price) costOf(r Reply) *float64 {
	if p == nil || !r.Metered {
		return nil
	}
	writes := float64(r.CacheWriteTokens) * *cmp.Or(p.CacheWrite, new(cacheWriteMarkup**p.Input)) / 1e6
	return new(p.Cost(r.InputTokens-r.CacheWriteTokens, r.CachedTokens, r.OutputTokens) + writes)
}

// readUsage takes the largest count that a server gives: some leave thinking out of the output, and cached tokens out of the input.
func (r *Reply) readUsage(usage gjson.Result, header http.Header) {
	count := func(paths ...string) (n int) {
		for _, path := range paths {
			n = max(n, int(min(usage.Get(path).Float(), 1e9)))
		}
		return n
	}
	r.CachedTokens = count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens")
	r.CacheWriteTokens = count("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens",
		"prompt_tokens_details.cache_creation_tokens", "cache_creation_input_tokens")
	r.InputTokens = count("prompt_tokens", "input_tokens")
	if inCache := r.CachedTokens + r.CacheWriteTokens; inCache > r.InputTokens {
		r.InputTokens += inCache
	}
	completion := count("completion_tokens", "output_tokens")
	reasoning := count("completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens",
		"reasoning_tokens", "thoughts_token_count")
	r.OutputTokens = completion
	if reasoning > completion {
		r.OutputTokens += reasoning
	}
	r.OutputTokens = max(r.OutputTokens, count("total_tokens")-r.InputTokens)
	r.ReasoningTokens, r.Metered = reasoning, r.InputTokens+r.OutputTokens > 0
	if completion > 0 {
		r.ReasoningTokens = max(reasoning, r.OutputTokens-completion)
	}
	if dollars := statedCost(usage, header); dollars > 0 { // a gateway says 0 for a model whose price it does not know
		r.Cost = &dollars
	} else if usage.Get("cost").Type == gjson.Number {
		r.free = new(0.0)
	}
}

// statedCost is that of OpenRouter, Perplexity, xAI or LiteLLM.
func statedCost(usage gjson.Result, header http.Header) float64 {
	dollars := cmp.Or(usage.Get("cost").Float(), usage.Get("cost.total_cost").Float(), usage.Get("cost_in_usd_ticks").Float()/1e10)
	if usage.Get("is_byok").Bool() { // the cost is then only the gateway's fee
		dollars += usage.Get("cost_details.upstream_inference_cost").Float()
	}
	inHeader, _ := strconv.ParseFloat(header.Get("X-Litellm-Response-Cost"), 64) // 0 without one
	if dollars = cmp.Or(dollars, inHeader); dollars < 1e6 {                      // which NaN is not
		return dollars
	}
	return 0
}

var (
	// reasonsByDefault only sizes an estimate: a name cannot be trusted to decide what is sent.
	reasonsByDefault = regexp.MustCompile(`(?:^|/)(?:gpt-5|gpt-oss|o\d|gemini-(?:2\.5|3)|grok-4|deepseek-r)|thinking`)
	aboutThinking    = regexp.MustCompile(`(?i)think|reasoning|effort`)
)

// ThinkingTokens estimates a reply's: the budget that the settings give, or usual where the model thinks without one.
func (s *Settings) ThinkingTokens(usual int) int {
	on, off, budget := s.ReasoningEffort != "" || reasonsByDefault.MatchString(s.Model), s.ReasoningEffort == "none", 0
	var read func(key string, value any, within bool)
	read = func(key string, value any, within bool) {
		within = within || aboutThinking.MatchString(key)
		if table, ok := value.(map[string]any); ok {
			for key, value := range table {
				read(key, value, within)
			}
		} else if within && !hidesThinking.MatchString(key) {
			tokens, _ := value.(int64)
			on, budget = true, max(budget, int(tokens))
			off = off || value == false || value == int64(0) || value == "none" || value == "disabled"
		}
	}
	if read("", s.Extra, false); s.Think != nil {
		read("think", *s.Think, false)
	}
	if !on || off {
		return budget
	}
	return cmp.Or(budget, usual)
}

// hidesThinking matches the settings that only say whether thinking is shown.
var hidesThinking = regexp.MustCompile(`include|exclude|summary|display|format`)
