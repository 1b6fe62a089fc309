package reply

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
)

var (
	// callStart names a tool apart from its arguments, as Qwen, Llama and Mistral do where no server parses their calls.
	callStart   = regexp.MustCompile(`^(?:<function=([\w.-]+)>|\[TOOL_CALLS\]\s*([\w.-]+)(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?)\s*`)
	mistralCall = regexp.MustCompile(`(?:\[TOOL_CALLS\]\s*)?([\w.-]+(?:\[CALL_ID\]\w+)?\[ARGS\])`)
	parameter   = regexp.MustCompile(`^<parameter=([\w.-]+)>((?s).*?)</parameter>\s*`)
)

// callAt rewrites as JSON the call at the start of text. Its length is 0 if there is none, and its JSON "" if it is broken.
func callAt(text string, actions []gym.Action) (object string, length int) {
	if text[0] != '<' && text[0] != '[' {
		return "", 0
	}
	start := callStart.FindStringSubmatch(text[:min(len(text), 200)])
	if start == nil {
		return "", 0
	}
	name, length := start[1]+start[2], len(start[0])
	if strings.HasPrefix(text[length:], "{") {
		arguments, taken, whole := repairObject(text[length:])
		if !whole {
			return "", length
		}
		return CallText(name, arguments), length + taken
	}
	var members []string
	for !strings.HasPrefix(text[length:], "</function>") {
		found := parameter.FindStringSubmatch(text[length:])
		if found == nil || strings.Contains(found[2], "<parameter=") {
			return "", length
		}
		members = append(members, `"`+found[1]+`":`+typed(strings.TrimSpace(found[2]), found[1], actionNamed(name, actions)))
		length += len(found[0])
	}
	return CallText(name, "{"+strings.Join(members, ",")+"}"), length
}

// typed gives a parameter's text as JSON. Only its schema tells the number 7 from the text "7".
func typed(text, name string, action *gym.Action) string {
	isText := true
	if action != nil {
		schema := gjson.GetBytes(action.Terms, "properties."+gjson.Escape(name))
		isText = !schema.Exists() || slices.ContainsFunc(schema.Get("type").Array(), func(kind gjson.Result) bool { return kind.Str == "string" })
	}
	if r := (repairer{text: text}); r.value(0) && r.rest() == "" && (!isText || string(r.out) == "null" && name != "message") {
		return string(r.out)
	}
	quoted, _ := json.Marshal(text) // a string
	return string(quoted)
}
