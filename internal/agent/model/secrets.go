package model

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const hidden = "[key]"

var (
	secretName = regexp.MustCompile(`(?i)(?:key|token)s?$|secret|password|auth|credential`)
	plainName  = regexp.MustCompile(`(?i)cache|(?:^|_)(?:eos|bos|pad|unk|stop|start|end|special|preserved)_`)
	secretText = regexp.MustCompile(`^(?:Bearer |(?:sk-|gsk_|hf_|xai-|AIza)[\w-]{8})|://[^/@\s]*:[^/@\s]+@|[?&][\w-]*(?:key|token)=`)
)

// masked copies a part of the setting extra with each secret hidden, and tells found of it.
func masked(name string, value any, found func(secret string)) any {
	switch v := value.(type) {
	case string:
		if secretName.MatchString(name) && !plainName.MatchString(name) || secretText.MatchString(v) {
			found(strings.TrimPrefix(v, "Bearer "))
			return hidden
		}
	case map[string]any:
		copied := make(map[string]any, len(v))
		for key, item := range v {
			copied[key] = masked(key, item, found)
		}
		return copied
	case []map[string]any: // as TOML gives an array of tables
		copied := make([]any, len(v))
		for i, item := range v {
			copied[i] = masked(name, item, found)
		}
		return copied
	case []any:
		copied := make([]any, len(v))
		for i, item := range v {
			copied[i] = masked(name, item, found)
		}
		return copied
	}
	return value
}

// Recorded returns the settings without any secret that extra holds.
func (c *Client) Recorded() Settings {
	settings := c.Settings
	if c.Extra != nil {
		text, _ := json.Marshal(c.Extra) // as it has been once, for the agent's identity
		if settings.Extra = nil; json.Unmarshal([]byte(c.redact(string(text))), &settings.Extra) == nil {
			settings.Extra = masked("", settings.Extra, func(string) {}).(map[string]any)
		}
	}
	return settings
}

// Comparable changes decoded settings, a team's included, so that those of an earlier release equal today's. That
// recorded secrets, and a typical_p of 1, which turns it off and is no longer sent.
func Comparable(settings any) any {
	switch v := settings.(type) {
	case []any:
		for _, item := range v {
			Comparable(item)
		}
	case map[string]any:
		for _, item := range v {
			Comparable(item)
		}
		if extra, ok := v["extra"].(map[string]any); ok {
			if extra["typical_p"] == 1.0 {
				delete(extra, "typical_p")
			}
			v["extra"] = masked("", extra, func(string) {})
		}
	}
	return settings
}

// secrets are the key, and those in the address and in extra. A short one is a placeholder such as "none", and is left out.
func (c *Client) secrets() (all []string) {
	add := func(secret string) {
		if len(secret) >= 8 {
			all = append(all, secret)
		}
	}
	add(c.Key)
	masked("", c.Extra, add)
	if c.Endpoint != nil {
		address := c.Endpoint.url
		if password, has := address.User.Password(); address.User != nil {
			add(base64.StdEncoding.EncodeToString([]byte(address.User.Username() + ":" + password)))
			if add(password); !has {
				add(address.User.Username())
			}
		}
		for name, values := range address.Query() {
			masked(name, values[0], add)
		}
	}
	return all
}

// redact hides the secrets, which servers echo as they are, escaped for JSON any number of times, or for a URL or a page.
func (c *Client) redact(text string) string {
	for _, secret := range c.secrets() {
		if text = strings.ReplaceAll(text, secret, hidden); !strings.ContainsAny(text, `\%&`) {
			continue
		}
		pattern, known := escapedForms.Load(secret)
		if !known {
			var source strings.Builder
			for _, r := range secret {
				fmt.Fprintf(&source, `(?:\\*%s|\\+u(?i:%04x)|%%(?i:%02[2]x)|&#(?:%[2]d|(?i:x%[2]x));)`, regexp.QuoteMeta(string(r)), r)
			}
			pattern, _ = escapedForms.LoadOrStore(secret, regexp.MustCompile(source.String()))
		}
		text = pattern.(*regexp.Regexp).ReplaceAllString(text, hidden)
	}
	return text
}

// escapedForms holds a pattern for each secret.
var escapedForms sync.Map

func (c *Client) redactReply(r *Reply) {
	r.Text, r.Thought, r.Snapshot = c.redact(r.Text), c.redact(r.Thought), c.redact(r.Snapshot)
	for i, call := range r.ToolCalls {
		r.ToolCalls[i].Name, r.ToolCalls[i].Arguments = c.redact(call.Name), c.redact(call.Arguments)
	}
	if r.Echo = []byte(c.redact(string(r.Echo))); !json.Valid(r.Echo) {
		r.Echo = nil
	}
}
