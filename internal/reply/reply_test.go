package reply_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

const (
	jobValues = `{"weights":{"salary":1},"workplace":[0,0,0,1],"company":[0,0,0,1],"position":[[0,0,0,1],[0,0,0,1],[0,0,0,1],[0,0,0,1]]}`
	freeDay   = `{"slots":[{},{},{},{},{"event":"Lunch"},{},{},{},{},{},{}]}`
)

// settings holds a scenario for each game, and the offer that seat 1 opens with where the game does not.
var settings = map[string]struct{ scenario, opening string }{
	"marketplace": {scenario: `{"public":{"listed_price":20},"secrets":[{"limit":9},{"limit":4}]}`},
	"calendar":    {scenario: `{"public":{"requested_slot":"10:00"},"secrets":[` + freeDay + `,` + freeDay + `]}`},
	"dond": {
		`{"public":{"books":1,"hats":2,"balls":3},"secrets":[{"books":10},{"books":10}]}`,
		`{"books":1,"hats":0,"balls":1}`,
	},
	"job": {
		`{"public":{"workplaces":["New York","B","C","D"],"companies":["Acme","B","C","D"],"positions":["Sales","B","C","D"]},` +
			`"secrets":[` + jobValues + `,` + jobValues + `]}`,
		`{"salary":20,"holiday":2,"workplace":"B","company":"B","position":"B"}`,
	},
}

// opened returns an episode in which seat 0 must answer an offer.
func opened(t testing.TB, name string) gym.State {
	game, err := games.Named(name)
	require.NoError(t, err)
	scenario, err := game.Load([]byte(settings[name].scenario))
	require.NoError(t, err)
	state, opening := scenario.Start(1, 20)
	if len(opening) == 0 {
		_, err = state.Apply(gym.Move{Action: "offer", Terms: []byte(settings[name].opening)})
		require.NoError(t, err)
	}
	return state
}

// answer plays a reply as seat 0's turn. It returns the turn and all that seat 1 then sees, or why it was invalid.
func answer(t testing.TB, game, text string) (turn gym.Turn, shown string, invalid error) {
	state := opened(t, game)
	move, invalid := reply.Parse(text, state.View(0).Actions())
	if invalid == nil {
		require.Equal(t, text, move.Reply)
		turn, invalid = state.Apply(move)
	} else {
		require.Equal(t, &gym.Invalid{Reason: invalid.Error(), Reply: text}, invalid)
	}
	if invalid != nil {
		state.Pass()
	}
	view, err := state.View(1).MarshalJSON()
	require.NoError(t, err)
	return turn, state.View(1).Update(0) + string(view), invalid
}

const invalid = ""

// check holds each reply to a turn, written "action terms message". SECRET must never reach the other seat.
func check(t *testing.T, game, want string, replies ...string) {
	t.Helper()
	for _, text := range replies {
		turn, shown, err := answer(t, game, text)
		got := turn.Action
		for _, part := range []string{string(turn.Terms), turn.Message} {
			got = strings.TrimSpace(got + " " + part)
		}
		assert.Equal(t, want, got, "reply: %s\nrefusal: %v", text, err)
		assert.NotContains(t, shown, "SECRET", text)
	}
}

const (
	seven  = `{"action":"offer","terms":{"price":7}}`
	accept = `{"action":"accept"}`
)

func TestTextAroundTheMove(t *testing.T) {
	check(t, "marketplace", `offer {"price":7}`,
		"```\n"+seven+"\n```", "```JSON\r\n"+seven+"\r\n```\r\n", "`"+seven+"`", "\uFEFF "+seven, "["+seven+"]", seven+"}", seven+"<|im_end|>",
		"**Move:** "+seven+" That's my SECRET plan.", "<answer>"+seven+"</answer>", "{"+seven+"}",
		"The range {4, 9} is SECRET, and {it's} wide :-{\n"+seven, "Use {price} for x < 9 [sic]. "+seven,
		`My notes: {"limit": "SECRET"} `+seven, seven+` {"note": "SECRET"}`,
		`{"reasoning":"SECRET","action":"offer","terms":{"price":7}}`,
	)
}

func TestThinking(t *testing.T) {
	check(t, "marketplace", `offer {"price":7}`,
		"<thinking>SECRET "+accept+"</thinking>"+seven, "<Think>\nSECRET "+accept+"\n</THINK >\n"+seven, "<think></think>"+seven,
		"<reasoning>"+accept+"</reasoning><think>SECRET</think>"+seven, seven+"<think>SECRET, or "+accept+"</think>",
		"[THINK]SECRET "+accept+"[/THINK]"+seven, "◁think▷SECRET "+accept+"◁/think▷"+seven, "<seed:think>"+accept+"</seed:think>"+seven,
		"<|channel|>analysis<|message|>SECRET "+accept+"<|end|><|start|>assistant<|channel|>final<|message|>"+seven,
		"<|channel>thought\n"+accept+"<channel|>"+seven, "<|begin_of_thought|>"+accept+"<|end_of_thought|>"+seven,
		"<think>SECRET "+accept+"</thinking>"+seven, "<think>I use <think> tags "+accept+"</think>"+seven,
		`<think>{"action": SECRET, "unclosed</think>`+seven, "<think><analysis>a</analysis>"+accept+"</think>"+seven,
		accept+" SECRET</Thinking>"+seven, accept+"</think>"+accept+"</think>"+seven,
		`SECRET {"action":"offer","terms":{"price":...}}</think>`+seven, `{"message":"SECRET</think>`+seven,
	)
	check(t, "marketplace", invalid,
		"<thinking>SECRET "+accept, "[THINK]"+accept, "<think>a</think><think>"+accept, "<think>"+accept+"</think>", accept+"</think>",
		"<think><analysis>SECRET</analysis> so "+accept+" might", "{ # <think>\n{SECRET} "+accept, accept+"<think>or rather",
	)
	check(t, "marketplace", "talk Used?",
		`{"action":"talk","message":"Used?<THINKING>SECRET</THINKING>"}`, `{"action":"talk","message":"Used? <think>SECRET"}`,
		`{"action":"talk","message":"SECRET</think>\nUsed?"}`, `{"action":"talk","message":"\u003cthink\u003eSECRET\u003c/think\u003eUsed?"}`,
		`{"action":"talk","message":"Used?<think><analysis>a</analysis>SECRET</think>"}`,
		`{"name":"talk","arguments":{"message":"<think>SECRET</think>Used?"}}`,
	)
}

func TestThinkingAndSpecialTokensOfOtherMakers(t *testing.T) {
	check(t, "marketplace", invalid, "<mm:think>SECRET "+seven, "<longcat_think>SECRET "+seven, "analysisSECRET, so "+seven, "assistantanalysisSECRET "+seven,
		"analysis**SECRET** "+seven, "analysis\nSECRET "+seven, "<|inner_prefix|>SECRET "+seven, "<think_never_used_51b>"+seven, "Hi.<|im_end|>\n<|im_start|>user\n"+seven)
	assert.Equal(t, "Was <s>9</s>, now 7", reply.WithoutThinking("Was <s>9</s>, now 7"))
	check(t, "marketplace", `offer {"price":7}`, "<mm:think>SECRET "+accept+"</mm:think>"+seven, "analysisSECRET "+accept+"assistantfinal"+seven,
		"analysis shows: "+seven, seven+"<|im_end|>", seven+"<|im_end|><|im_start|>user\n"+accept)
	for _, text := range []string{
		"<|start|>assistant<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Answer: B<|return|>",
		"analysisHm.assistantfinalAnswer: B", "finalAnswer: B", "Answer: B<|im_end|>\n<|im_start|>user\nAnswer: C", "Answer: B</s>",
		"Answer: B<｜end▁of▁sentence｜>", "Answer: <|begin_of_box|>B<|end_of_box|>", "Answer: B<end_of_turn>",
	} {
		assert.Equal(t, "Answer: B", reply.WithoutThinking(text), text)
	}
}

func TestCallsThatNameTheirToolOutsideTheJSON(t *testing.T) {
	check(t, "marketplace", `offer {"price":7} 12`,
		"<tool_call>\n<function=offer>\n<parameter=price>\n7\n</parameter>\n<parameter=message>\n12\n</parameter>\n</function>\n</tool_call>",
		`[TOOL_CALLS]offer[ARGS]{"price": 7, "message": "12"}`, `[TOOL_CALLS]offer[CALL_ID]a1b2c3d4e[ARGS]{"price": 7, "message": "12"}`,
		`[TOOL_CALLS][{"name": "offer", "arguments": {"price": 7, "message": "12"}}]`, `<function=offer>{"price": 7, "message": "12"}</function>`,
		`offer[ARGS]{"price": 7, "message": "12"}`)
	check(t, "marketplace", invalid, "<function=offer><parameter=price>7</parameter>", "<function=offer><parameter=price>7</function>",
		`[TOOL_CALLS]offer[ARGS]{"price": 7`, "<think><function=walk_away></function>", `<function=walk_away></function>`+seven)
}

func TestAPriceThatMayBeInThousandsIsInvalid(t *testing.T) {
	for _, price := range []string{`"1.600"`, `"$1.234"`, `1.600`} {
		_, _, err := answer(t, "marketplace", `{"action": "offer", "price": `+price+"}")
		assert.ErrorContains(t, err, "as a decimal or as thousands", price)
	}
	check(t, "marketplace", `offer {"price":7}`, `{"action": "offer", "price": "7.00"}`)
}

func TestLooseJSON(t *testing.T) {
	check(t, "marketplace", `offer {"price":7}`,
		`{'action': 'offer', 'terms': {'price': 7}, 'message': None}`, `{action: "offer", terms: {price: 7}}`,
		`{“action”: “offer”, “terms”: {“price”: 7}}`, "{\"action\":\"offer\", // SECRET\n\"terms\":{\"price\":7 /* SECRET */ ,\n} , }",
		`{"action":"offer","terms":{"price":$7}}`, `{"action":"offer","terms":{"price":"7.00 USD"}}`, `{"action":"offer","terms":{"price":"\$7"}}`,
		`{"ACTION":"OFFER","Terms":{" Price ":7.0}}`, `{"Price":"$7","action":"Offer\n"}`, `{"action":"offer","terms":null,"price":7}`,
		`{"action":"offer","terms":7}`, `{"action":"offer","terms":"{\"price\": 7}"}`, `{"action":"offer","price":7,"terms":{"price":7}}`,
		`{"action":"offer","offer":{"price":7}}`,
	)
	check(t, "marketplace", "walk_away", `{"action":"walk-away"}`, `{"action":"WalkAway"}`, `{"action":"WALK_AWAY","terms":{}}`)
	for text, message := range map[string]string{
		"\"a\tb\r\nc\"": "a\tb\r\nc", `'It\'s "new"'`: `It's "new"`, `"{ дорого // #1 ]"`: "{ дорого // #1 ]",
		`"\ud83d\ude42"`: "🙂", `"C:\dir"`: `C:\dir`, `"Deal. {'action':'accept'}"`: "Deal. {'action':'accept'}", `7`: "7",
	} {
		check(t, "marketplace", "talk "+message, `{"action":"talk","message":`+text+`}`)
	}
}

func TestToolCalls(t *testing.T) {
	check(t, "marketplace", `offer {"price":7} Seven?`,
		`[TOOL_CALLS][{"name":"offer","arguments":{"price":7,"message":"Seven?"}}]`,
		`<|python_tag|>{"type":"function","name":"offer","parameters":{"message":"Seven?","terms":{"price":"7"}}}`,
		`{"tool_calls":[{"id":"1","function":{"name":"offer","arguments":"{\"price\":7,\"message\":\"Seven?\"}"}}]}`,
		`{"type":"tool_use","name":"Offer","input":{"price":7,"message":"Seven?"}}`,
		`{"action":"offer","action_input":{"price":7},"message":"Seven?"}`,
		`{"message":"Seven?","action":{"name":"offer","args":{"price":7}}}`, `{"message":"Seven?","move":`+seven+`}`,
	)
	check(t, "marketplace", "accept",
		`{"name":"accept"}`, `{"name":"accept","arguments":"{}"}`, `{"name":"accept","parameters":[]}`,
		`{"name":"accept","arguments":{"message":"","terms":null}}`,
	)
}

func TestSeveralMoves(t *testing.T) {
	check(t, "marketplace", `offer {"price":7}`, seven+seven+seven, seven+"\nThat is:\n```json\n"+`{"terms": {"price": 7.0}, "action": "Offer"}`+"\n```")
	check(t, "marketplace", invalid,
		accept+seven, "["+seven+","+accept+"]", seven+`{"action":"offer","terms":{"price":8}}`, seven+seven+accept,
		`{"action":"reject","action":"accept"}`, `{"action":"reject","Action":"accept"}`, `{"action":["reject","accept"]}`,
		`{"action":"offer","price":8,"terms":{"price":7}}`, `{"tool_calls":[{"name":"accept"},{"name":"reject"}]}`,
		accept+` No, wait: {"action":"offer","terms":{"pri`, `{"action":"offer","terms":{"price":seven}} `+accept,
	)
}

func TestAccepting(t *testing.T) {
	check(t, "marketplace", "accept",
		`{"action":"accept","terms":{"price":20}}`, `{"action":"accept","price":"$20.00"}`, `{"action":"accept","terms":{"price":null}}`,
		`{"action":"accept","terms":"null"}`, `{"action":"accept","terms":""}`,
	)
	check(t, "marketplace", invalid,
		`{"action":"accept","terms":{"price":19.99}}`, `{"action":"accept","price":7}`, `{"action":"accept","terms":7}`,
		`{"name":"accept","arguments":"{\"price\":7}"}`, `{"action":"accept","offer":{"price":7}}`, `{"action":"accept","params":{"price":7}}`,
		`{"action":{"name":"accept"},"terms":{"price":7}}`, `{"action":{"name":"accept"},"price":7}`,
		`{"action":"accept","terms":{},"arguments":{"price":7}}`, `{"action":"accept","terms":{"amount":7}}`,
	)
}

func TestNoMove(t *testing.T) {
	check(t, "marketplace", invalid,
		" \n", "accept", "I accept your SECRET offer of $20.", "{}", "null", `{"price":7}`, `{"message":"SECRET"}`, `{"action":null}`, `{"action":""}`,
		`{"action":"accept"`, `{"action":"accept","message":"SECRET`, `{"action":"offer","terms":{"price":7`, `{"action":"offer","terms":{"price":7}`,
		`{"options":[`+accept+`,`, `{"action":"talk","message":"Say "`+accept+`" SECRET"}`, `{"considered":`+accept+`}`,
		`{"action":"offer","terms":{}}`, `{"action":"offer","terms":null,"message":"SECRET 7"}`, `{"action":"offer","terms":{"price":1,200}}`,
		`{"action":"offer","terms":{"price":0}}`, `{"action":"offer","price":"-$7"}`, `{"action":"offer","price":2000.01}`,
		`{"action":"offer","price":NaN}`, `{"action":"offer","price":"Infinity"}`, `{"action":"offer","price":"7 or 8"}`,
		`{"action":"counter","price":7}`, `{"action":"do not accept"}`, `{"action":"talk","message":{"text":"SECRET"}}`,
	)
}

func TestOtherGames(t *testing.T) {
	check(t, "dond", `offer {"books":1,"hats":0,"balls":2}`,
		`{"action":"offer","terms":{"Balls":"2","hat":0,"book":1.0}}`, `{"action":"offer","books":1,"hats":0,"balls":2,}`,
		`<tool_call>{"name":"offer","arguments":"{'books':1,'hats':0,'balls':2}"}</tool_call>`,
	)
	check(t, "dond", "accept", `{"action":"accept","terms":{"books":0,"hats":2,"balls":2}}`)
	check(t, "dond", invalid,
		`{"action":"offer","terms":{"books":1,"balls":2}}`, `{"action":"offer","terms":{"books":2,"hats":0,"balls":2}}`,
		`{"action":"offer","terms":{"books":0.5,"hats":0,"balls":2}}`, `{"action":"offer","terms":[1,0,2]}`, `{"action":"offer","terms":1}`,
		`{"action":"accept","books":1,"hats":2,"balls":2}`, `{"action":"accept","book":1}`,
	)

	const rest = `"workplace":"New York","company":"Acme","position":"Sales"}`
	check(t, "job", `offer {"salary":35,"holiday":4,`+rest,
		`{"action":"offer","salary":"$35","holiday":"4",`+rest,
		`{"action":"offer","terms":{"Position":"sales","company":" ACME ","workplace":"new_york","holidays":4,"salary":35}}`,
	)
	check(t, "job", invalid,
		`{"action":"offer","salary":51,"holiday":4,`+rest, `{"action":"offer","salary":35.5,"holiday":4,`+rest, `{"action":"offer","salary":35,`+rest,
		`{"action":"offer","salary":35,"holiday":4,"workplace":"York","company":"Acme","position":"Sales"}`, `{"action":"accept","salary":35}`,
	)

	check(t, "calendar", `offer {"slot":"14:00"}`,
		`{"action":"offer","slot":"2 PM"}`, `{"action":"offer","terms":"14:00"}`, `{"name":"offer","parameters":{"slot":14}}`,
	)
	check(t, "calendar", "accept", `{"action":"accept","terms":{"slot":"10am"}}`)
	check(t, "calendar", invalid, `{"action":"offer","slot":"12:00"}`, `{"action":"offer","slot":"14:30"}`, `{"action":"accept","slot":"14:00"}`)
}

func TestFreeTextIsTheWholeReplyButItsThinking(t *testing.T) {
	text := "<think>SECRET</think>\nIs " + accept + " JSON?\n"
	move, err := reply.Parse(text, []gym.Action{{Name: "ask", FreeText: true}})
	require.NoError(t, err)
	assert.Equal(t, gym.Move{Action: "ask", Message: "Is " + accept + " JSON?", Reply: text}, move)
}

func TestAToolKeepsArgumentsNamedLikeTheEnvelope(t *testing.T) {
	actions := []gym.Action{{Name: "send", Terms: []byte(`{"type":"object","properties":{"name":{},"message":{},"to":{}}}`)}}
	const terms = `{"name":"Ada","message":"Hi","to":[1,{"a":null}]}`
	move, err := reply.Parse(`{"message":"Sending.","action":"send","terms":`+terms+`}`, actions)
	require.NoError(t, err)
	assert.JSONEq(t, terms, string(move.Terms))
	assert.Equal(t, "Sending.", move.Message)
}
