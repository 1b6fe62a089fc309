package scenarios_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/testing/corporatest"
	"github.com/socialrl-gym/socialrl/scenarios"
)

func firstQuestion(t *testing.T, text string, columns ...string) (question gjson.Result, notice string) {
	t.Helper()
	set, err := scenarios.LoadColumns(1, write(t, text), columns, func(message string) { notice = message })
	require.NoError(t, err, text)
	data, err := set.Draw("questions", 0, 0).MarshalJSON()
	require.NoError(t, err)
	return gjson.ParseBytes(data), notice
}

func TestBenchmarksLoadInEachOfTheirForms(t *testing.T) {
	for want, forms := range map[string][]string{
		`["Six went.\nHow many?","8 (jars)","number"]`: {
			`{"Body": "Six went.", "Question": "How many?", "Answer": "8 (jars)"}`, "body,question,answer\nSix went.,How many?,8 (jars)",
			"[\n {\n  \"question\": \"How many?\",\n  \"context\": \"Six went.\",\n  \"answer\": \"8 (jars)\"\n }\n]",
		},
		`["Sum?","042","number"]`: {`{"problem": "Sum?", "question": "Sum?", "solution": "\\boxed{1}", "answer": "042"}`, "problem,question,answer\nSum?,Sum?,042"},
		`["Half?","\\frac{x}{2}","text"]`: {
			`{"problem": "Half?", "solution": "Not \\boxed{x}, but $\\boxed{\\frac{x}{2}}$."}`, "problem,solution\nHalf?,It is \\boxed{\\frac{x}{2}}.",
		},
		`["Tree?",["oak","it's elm"],"B","choice"]`: {
			`{"question": "Tree?", "choices": {"text": ["oak", "it's elm"], "label": ["1", "2"]}, "answerKey": "2"}`,
			`{"question": {"stem": "Tree?", "choices": [{"text": "oak", "label": "A"}, {"text": "it's elm", "label": "B"}]}, "answerKey": "B"}`,
			"question,choices,answerKey\nTree?,\"{'text': array(['oak',\n \"\"it's elm\"\"], dtype=object), 'label': array(['A', 'B'], dtype=object)}\",B",
		},
	} {
		for _, text := range forms {
			question, _ := firstQuestion(t, text)
			assert.Equal(t, want, question.Get("[question,choices,answer,kind]").Raw, text)
		}
	}
}

func TestGPQAsRightAnswerIsInEveryPlace(t *testing.T) {
	places := map[string]int{}
	for i := range 100 {
		const header = "Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3\n"
		question, _ := firstQuestion(t, fmt.Sprintf("%sCase %d?,3,2,1,0", header, i))
		letter := question.Get("answer").Str
		assert.Equal(t, "3", question.Get("choices").Array()[letter[0]-'A'].Str)
		places[letter]++
	}
	for _, letter := range []string{"A", "B", "C", "D"} {
		assert.Greater(t, places[letter], 12, letter)
	}
}

func TestAUserIsToldHowAFileWasReadAndCanNameItsColumns(t *testing.T) {
	const file = "Story,Question,Answer,Result\nSix went.,How many?,It is 8,8\n"
	_, notice := firstQuestion(t, file)
	assert.Contains(t, notice, "0 are graded as a number, 0 as a choice and 1 as exact text. These columns are ignored: Story, Result")
	question, notice := firstQuestion(t, file, "body=story", "answer=Result")
	assert.Equal(t, `["Six went.\nHow many?","8"]`, question.Get("[question,answer]").Raw)
	assert.Contains(t, notice, "ignored: Answer.")
	for column, cause := range map[string]string{"body=Storey": `no column "storey"`, "anser=Result": `did you mean "answer"`, "Result": "FIELD=NAME"} {
		_, err := scenarios.LoadColumns(1, write(t, file), []string{column}, nil)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAMissingValueIsNoAnswer(t *testing.T) {
	for _, text := range []string{"question,answer\nq,#N/A", "question;answer\nq;#WERT!", "question,answer\nq,nan", `{"question": "#REF!", "answer": "1"}`} {
		_, err := loadQuestions(t, text)
		assert.ErrorContains(t, err, "stands for a missing value", text)
	}
	question, _ := firstQuestion(t, "question,answer,kind\nWhat does a failed look-up show?,#N/A,text")
	assert.Equal(t, "#N/A", question.Get("answer").Str)
}

func TestHuggingFacesFormsGiveTheAuthorsDialogues(t *testing.T) {
	type object = map[string]any
	line := func(row object) string {
		text, err := json.Marshal(row)
		require.NoError(t, err)
		return string(text) + "\n"
	}
	eachOf := func(text string, row func(gjson.Result) string) (rows string) {
		for _, dialogue := range gjson.Parse(text).Array() {
			rows += row(dialogue)
		}
		return rows
	}
	for file, convert := range map[string]func(string) string{
		"dond/val.txt": func(text string) (rows string) {
			for dialogue := range strings.Lines(text) {
				between := func(tag string) string {
					return strings.TrimSpace(strings.Split(strings.Split(dialogue, "<"+tag+">")[1], "</"+tag+">")[0])
				}
				items := func(tag string) object {
					numbers := gjson.Parse("[" + strings.ReplaceAll(between(tag), " ", ",") + "]")
					return object{"count": numbers.Get("[0,2,4]").Value(), "value": numbers.Get("[1,3,5]").Value()}
				}
				rows += line(object{"input": items("input"), "dialogue": between("dialogue"), "output": between("output"), "partner_input": items("partner_input")})
			}
			return rows
		},
		"casino/casino_valid.json": func(text string) string {
			return eachOf(text, func(d gjson.Result) string {
				return strings.ReplaceAll(d.Get("@ugly").Raw, `"task_data":{}`, `"task_data":{"data":"","issue2youget":{"Food":""}}`) + "\n"
			})
		},
		"craigslist/dev-first-300.json": func(text string) string {
			return eachOf(text, func(d gjson.Result) string {
				var descriptions, utterances []string
				var prices []float64
				for _, lines := range d.Get("scenario.kbs.#.item.Description").Array() {
					var all []string
					require.NoError(t, json.Unmarshal([]byte(lines.Raw), &all))
					descriptions = append(descriptions, strings.Join(all, ","))
				}
				for _, event := range d.Get("events").Array() {
					utterances, prices = append(utterances, event.Get("data").Str), append(prices, cmp.Or(event.Get("metadata.price").Num, -1))
				}
				each := func(path string) any { return d.Get(path).Value() }
				return line(object{
					"agent_info": object{"Role": each("scenario.kbs.#.personal.Role"), "Target": each("scenario.kbs.#.personal.Target")},
					"items":      object{"Title": each("scenario.kbs.#.item.Title"), "Price": each("scenario.kbs.#.item.Price"), "Description": descriptions},
					"agent_turn": each("events.#.agent"), "utterance": utterances,
					"dialogue_acts": object{"intent": each("events.#.metadata.intent"), "price": prices},
				})
			})
		},
	} {
		path := corporatest.Path(t, file)
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		want, err := scenarios.Import(path, "val", nil)
		require.NoError(t, err)
		got, err := scenarios.Import(write(t, convert(string(text))), "val", nil)
		require.NoError(t, err)
		require.Len(t, got, len(want), file)
		for i := range want {
			assert.Equal(t, []any{want[i].End, utilities(want[i]), len(want[i].Turns)}, []any{got[i].End, utilities(got[i]), len(got[i].Turns)}, "%s %d", file, i)
		}
	}
}
