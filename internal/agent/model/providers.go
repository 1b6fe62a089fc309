package model

import (
	"fmt"
)

// The providers.
const (
	Ollama     = "ollama"
	OpenAI     = "openai"
	Anthropic  = "anthropic"
	Gemini     = "gemini"
	OpenRouter = "openrouter"
	// HF is the Python package's service, which has an OpenAI-compatible API.
	HF = "hf"
)

// A Host is a provider with an OpenAI-compatible API of its own.
type Host struct {
	Name, Path string
	AddressEnv string   // replaces its address
	KeyEnvs    []string // the first that is set has the key
}

// Hosts are by provider.
var Hosts = map[string]*Host{
	OpenAI:     {"api.openai.com", "/v1", "OPENAI_BASE_URL", []string{"OPENAI_API_KEY"}},
	Anthropic:  {"api.anthropic.com", "/v1", "ANTHROPIC_BASE_URL", []string{"ANTHROPIC_API_KEY"}},
	Gemini:     {"generativelanguage.googleapis.com", "/v1beta/openai", "GEMINI_BASE_URL", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	OpenRouter: {"openrouter.ai", "/api/v1", "OPENROUTER_BASE_URL", []string{"OPENROUTER_API_KEY"}},
}

// dropIgnored keeps out of the record what the provider would take without complaint, and not obey.
func (c *Client) dropIgnored(warn func(string)) {
	if c.Provider == OpenAI && c.Endpoint.url.Hostname() == Hosts[Anthropic].Name {
		warn(fmt.Sprintf("%s ignores schemas and reasoning_effort, which the record would claim: use anthropic:%s", c.Endpoint, c.Model))
	}
	if c.Provider == Gemini && c.Think != nil {
		warn(fmt.Sprintf("Gemini has no setting think, so %s plays without: use reasoning_effort", c.Model))
		c.Think = nil
	}
	if c.Provider != Anthropic {
		return
	}
	for _, setting := range []struct {
		isSet bool
		name  string
	}{
		{c.Schema != nil && *c.Schema, "a schema"},
		{c.SendSeed != nil && *c.SendSeed, "a seed"},
		{c.ReasoningEffort != "" || c.Think != nil, `reasoning_effort and think (for thinking, set extra = { thinking = { type = "enabled", budget_tokens = 2000 } })`},
		{c.Temperature != nil && *c.Temperature > 1, "a temperature above 1"},
	} {
		if setting.isSet {
			warn(fmt.Sprintf("Anthropic ignores %s, so %s plays without, and is recorded so", setting.name, c.Model))
		}
	}
	c.Schema, c.SendSeed, c.ReasoningEffort, c.Think = new(false), nil, "", nil
	if c.Temperature != nil {
		c.Temperature = new(min(*c.Temperature, 1))
	}
}

// forOpenRouter has a call go only to servers that obey all its settings, under the names that most of them are listed with.
func (c *Client) forOpenRouter(body object) {
	if own, _ := c.Extra["provider"].(map[string]any); own["require_parameters"] == nil {
		body["provider"] = object{"require_parameters": true}
	}
	if limit, set := body["max_completion_tokens"]; set {
		body["max_tokens"] = limit
	}
	if c.ReasoningEffort != "" {
		body["reasoning"] = object{"effort": c.ReasoningEffort}
	} else if c.Think != nil {
		body["reasoning"] = object{"enabled": c.Think}
	}
	for _, key := range []string{"max_completion_tokens", "reasoning_effort", "chat_template_kwargs"} {
		delete(body, key)
	}
}
