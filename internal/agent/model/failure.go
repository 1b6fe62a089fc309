package model

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// The kinds of failure, as the record names them.
const (
	kindUnreachable = "unreachable"
	kindTimeout     = "timeout"
	kindRateLimit   = "rate_limit"
	kindServer      = "server"
	kindResponse    = "bad_response"
	KindContext     = "context"
	kindRequest     = "request"
	kindQuota       = "quota"
	kindAuth        = "auth"
	kindModel       = "model"
	kindSettings    = "settings"
	kindLearner     = "learner"
	kindOutage      = "outage" // it outlasted an [OutageWait]
)

// A Failure is a call that gave no reply, through no fault of the model.
type Failure struct {
	kind        string
	message     string
	param       string // the setting that the server objects to, if it says
	unusable    string // see [unusableReason]
	aboutSchema bool
	overloaded  bool // the server has more calls than it will take
	retryAfter  time.Duration
}

func (f *Failure) Error() string { return f.message }

// Kind names the failure in the record.
func (f *Failure) Kind() string { return f.kind }

// Misconfigured reports whether the fix lies in the user's settings.
func (f *Failure) Misconfigured() bool {
	return f.kind == kindAuth || f.kind == kindModel || f.kind == kindSettings
}

// NoSuchModel reports whether the server does not have the model, or no longer does.
func (f *Failure) NoSuchModel() bool { return f.kind == kindModel }

// Lasting reports whether a kind of failure is permanent: every later call to the model would fail too.
func Lasting(kind string) bool {
	return (&Failure{kind: kind}).Misconfigured() || slices.Contains([]string{kindQuota, KindCapped, kindLearner, kindOutage}, kind)
}

func (f *Failure) transient() bool {
	return !Lasting(f.kind) && f.kind != KindContext && f.kind != kindRequest
}

var (
	saysQuota    = regexp.MustCompile(`insufficient_quota|billing_hard_limit|billing_not_active|credit balance is too low`)
	saysContext  = regexp.MustCompile(`(?i)context[ _](length|size|window)|maximum (context|model length)|prompt is too long|input token count`)
	saysNoModel  = regexp.MustCompile(`(?i)model_not_found|DeploymentNotFound|invalid model|unknown model|not a valid model`)
	saysSchema   = regexp.MustCompile(`(?i)schema|response_format|invalid format|grammar|handle the requested parameters`)
	saysSettings = regexp.MustCompile(`(?i)unsupported_(parameter|value)|unknown_parameter|unrecognized request argument|` +
		`invalid JSON schema|invalid format|invalid schema|must be of type|does not support (thinking|chat|tools)|` +
		`requires --(jinja|enable-auto-tool-choice)|No endpoints found that|Cannot find field`)
	saysBadKey    = regexp.MustCompile(`(?i)API_KEY_INVALID|API key not valid|pass a valid API key`)
	saysModerated = regexp.MustCompile(`(?i)moderation|flagged|guardrail|content[ _-]?(filter|policy|management)|ResponsibleAI|` +
		`invalid_prompt|data_inspection_failed|Content Exists Risk|violates usage guidelines|prohibited_content|safety system`)
	saysSuspended = regexp.MustCompile(`(?i)\baccount\b|suspended`)
	saysResponses = regexp.MustCompile(`(?i)v1/responses|Responses API`)

	saysRepeats  = regexp.MustCompile(`token repeat limit`)
	saysCutOff   = regexp.MustCompile(`max_tokens (or model output limit )?was reached|max completion tokens reached`)
	saysWithheld = regexp.MustCompile(`(?i)\b(output|response|completion)( data)? (was )?(blocked|flagged|may contain inappropriate)`)
	saysGarbled  = regexp.MustCompile(`(?i)(error parsing|failed to parse) (tool call|input at pos)|XML syntax error|expected element type <|` +
		`json_validate_failed|tool_use_failed|output_parse_failed|failed_generation|malformed_(function_call|response)|` +
		`unexpected_tool_call|too_many_tool_calls|` +
		`model produced (invalid content|output that does not match)|unexpected tokens remaining in message header`)
)

// WasGarbled is why a reply is unusable that its server could not parse.
const WasGarbled = "the server could not read the reply"

// unusableReason is not empty if an error is the server rejecting what the model wrote. That must count as an
// invalid try and not as a failure, or a model could void any episode that it is losing.
func unusableReason(err error) string {
	if err == nil {
		return ""
	}
	if failure, ok := errors.AsType[*Failure](err); ok && failure.kind != kindResponse {
		return failure.unusable
	}
	return blamesReply(err.Error())
}

func blamesReply(said string) string {
	switch {
	case saysRepeats.MatchString(said):
		return repeatedItself
	case saysCutOff.MatchString(said):
		return WasCutOff
	case saysWithheld.MatchString(said):
		return WasRefused
	case saysGarbled.MatchString(said):
		return WasGarbled
	}
	return ""
}

// statusOverloaded is what Anthropic sends in place of 503.
const statusOverloaded = 529

// statusFailure classifies an error that a server sent. Bodies differ in shape, so it matches their text.
func statusFailure(status int, header http.Header, body []byte) *Failure {
	said := strings.TrimSpace(string(body))
	for _, path := range []string{"error.message", "error", "message", "detail", "0.error.message"} {
		if found := gjson.GetBytes(body, path); found.Type == gjson.String {
			said = found.Str
			break
		}
	}
	f := &Failure{
		message:     strings.TrimSuffix(fmt.Sprintf("%d %s: %s", status, http.StatusText(status), said), ": "),
		param:       gjson.GetBytes(body, "error.param").Str,
		aboutSchema: saysSchema.Match(body),
		retryAfter:  retryAfter(header),
		overloaded:  status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable || status == statusOverloaded,
	}
	// A gateway's moderation quotes the prompt, in which a player could write any of these words.
	body = bytes.Replace(body, []byte(gjson.GetBytes(body, "error.metadata.flagged_input").Raw), nil, 1)
	if status != http.StatusUnauthorized && status != http.StatusTooManyRequests {
		f.unusable = blamesReply(string(body))
	}
	switch {
	case status == http.StatusPaymentRequired || saysQuota.Match(body):
		f.kind = kindQuota
	case status == http.StatusForbidden && saysModerated.Match(body) && !saysSuspended.Match(body):
		f.kind = kindRequest
	case status == http.StatusUnauthorized || status == http.StatusForbidden || saysBadKey.Match(body):
		f.kind = kindAuth
	case status == http.StatusTooManyRequests:
		f.kind = kindRateLimit
	case saysSettings.Match(body):
		f.kind = kindSettings
	case status == http.StatusRequestEntityTooLarge || saysContext.Match(body):
		f.kind = KindContext
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		f.kind = kindServer
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || saysNoModel.Match(body):
		f.kind = kindModel
	case status < 400:
		f.kind, f.message = kindModel, f.message+" (a redirect, which is not followed)"
	default:
		f.kind = kindRequest
	}
	return f
}

func retryAfter(header http.Header) time.Duration {
	const day = 24 * 60 * 60 // keeps any number within a Duration
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(min(ms/1000, day) * float64(time.Second))
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return time.Duration(min(seconds, day) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// explain turns any error of a call into a Failure that names the model, the cause and the fix.
func (c *Client) explain(err error) *Failure {
	f := Failure{kind: kindResponse, message: err.Error()}
	if known, ok := errors.AsType[*Failure](err); ok {
		f = *known
	} else if transport, ok := errors.AsType[*url.Error](err); ok {
		f.message = transport.Err.Error() // without the URL, which may hold a password
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			f.kind = kindUnreachable
		}
	}
	if c.Provider == HF && f.kind != KindContext { // a retry cannot help: the service is dead, or will refuse again
		f.kind, f.message = kindLearner, "the learner failed: "+f.message
	}
	f.message = fmt.Sprintf("%s at %s: %s", c.Model, c.Endpoint, quote.Terminal(quote.Clip(c.redact(f.message), 400)))
	if fix := c.fix(&f); fix != "" {
		f.message = strings.TrimSuffix(f.message, ".") + ". Fix: " + fix
	}
	return &f
}

func (c *Client) fix(f *Failure) string {
	address := cmp.Or(Hosts[c.Provider], Hosts[OpenAI]).AddressEnv + " or the agent's base_url (it usually ends in /v1)"
	switch {
	case c.Provider == Ollama && f.kind == kindUnreachable:
		return "start the server with `ollama serve`, or correct OLLAMA_HOST or the agent's base_url"
	case c.Provider == Ollama && f.kind == kindModel:
		return fmt.Sprintf("run `ollama pull %s`, or correct the name (`ollama list` shows what there is)", c.Model)
	}
	switch f.kind {
	case kindUnreachable:
		return "start the server, or correct " + address
	case kindModel:
		return "correct the model's name, or " + address
	case kindAuth:
		if c.KeyEnv == "" {
			return "put the key in an environment variable, and name that in the agent's api_key_env"
		}
		return "set " + c.KeyEnv + " to a key that may use this model"
	case KindCapped:
		return "raise --max-cost"
	case kindQuota:
		return "add credit to the account"
	case kindTimeout:
		return "lower --concurrency, raise the agent's timeout, or set its max_tokens"
	case kindRateLimit:
		return "lower --concurrency, or set the agent's requests_per_minute"
	case KindContext:
		return "give the model a larger context, or lower the agent's episode_tokens or --max-turns"
	case kindSettings:
		return settingsFix(f)
	case kindRequest:
		if f.aboutSchema || f.param != "" && f.param != "messages" {
			return settingsFix(f)
		}
	}
	return ""
}

const noPriceParam = "[prices]"

var quotedSetting = regexp.MustCompile(`['"](\w+)['"]`)

func settingsFix(f *Failure) string {
	param := f.param
	if match := quotedSetting.FindStringSubmatch(f.message); param == "" && match != nil {
		param = match[1]
	}
	switch {
	case param == noPriceParam:
		return "add the model to [prices] in gym.toml"
	case param == "max_tokens":
		return "in gym.toml, rename the agent's max_tokens to max_completion_tokens"
	case saysResponses.MatchString(f.message):
		return `in gym.toml, set api = "responses" for the agent`
	case f.aboutSchema:
		return "pass --schema off, or set schema = false for the agent in gym.toml"
	case strings.Contains(f.message, "support thinking"):
		param = "think or reasoning_effort"
	case strings.Contains(f.message, "tool"):
		param = "tools, or have the server parse tool calls"
	case param == "seed":
		param = "send_seed"
	case param == "logprobs" || param == "return_token_ids":
		param = "token_ids"
	}
	return "in gym.toml, change or remove the agent's " + cmp.Or(param, "setting that the server names")
}
