package questions

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/testing/corporatest"
)

func load(t *testing.T, fields map[string]any) *question {
	t.Helper()
	data, err := json.Marshal(fields)
	require.NoError(t, err)
	scenario, err := Game.Load(data)
	require.NoError(t, err)
	return scenario.(*question)
}

func TestTheGraderAgreesWithEveryRecordedGrade(t *testing.T) {
	text, err := os.ReadFile(corporatest.Path(t, "gsm8k/solutions-first-300.jsonl"))
	require.NoError(t, err)
	right := map[string]int{}
	for line := range strings.Lines(string(text)) {
		q := load(t, map[string]any{"question": gjson.Get(line, "question").Str, "answer": gjson.Get(line, "ground_truth").Str})
		require.Equal(t, number, q.Kind)
		for system, attempt := range gjson.Parse(line).ForEach {
			if !attempt.IsObject() {
				continue
			}
			state, _ := q.Start(0, 1)
			_, err := state.Apply(gym.Move{Action: "answer", Message: attempt.Get("solution").Str})
			require.NoError(t, err)
			utility := state.Outcome().Scores[0].Utility
			assert.Equal(t, attempt.Get("is_correct").Bool(), utility == 1, "%s for %s", attempt.Get("solution").Str, q.Answer)
			right[system.Str] += int(utility)
		}
	}
	assert.Equal(t, map[string]int{"6b_finetuning": 71, "6b_verification": 118, "175b_finetuning": 113, "175b_verification": 170}, right)
}

func TestRepliesAsModelsWriteThem(t *testing.T) {
	colours := []string{"red", "dark green", "blue", "A cat"}
	for _, c := range []struct {
		fields       map[string]any
		right, wrong []string
	}{
		{
			map[string]any{"answer": "9 * 2 = <<9*2=18>>18\n#### 18"},
			[]string{
				"18", "Answer: 18", "**Answer:** $18.00.", "So the final answer is 18 dollars for 9 eggs.", "The answer is 9 * 2 = 18", `\boxed{18}`,
				"Answer:\n\n$$\n\\boxed{\\$18}\n$$", "Answer: 20\nNo, wait.\nFinal answer: 18", "She sells 9 eggs, and makes $18.", "#### Step 1\n9 eggs\n#### 18",
				"#### Step 2\nShe makes 18.", "Answer: 36/2", "A: 18\nCheck: 18 - 9 = 9", "Answer: 018", "Answer:\n18",
			},
			[]string{"", "Answer: 180", "Answer: 118", "Answer: -18", "Answer: 1.8", "Answer: 18.5", "Answer: 18 or 20", "Answer: 18, 19, 20", "17 18", "Answer: 18,000", "18\nAnswer: none", "Answer: 18/0"},
		},
		{
			map[string]any{"answer": "18"},
			[]string{
				"Answer: 18\n\nThe answer is correct.", "Answer: 18\nWith 5 hens the answer would be 20.", "The previous answer is 20, which is wrong.\nShe makes $18.",
				"The colleague's answer is correct: 9 eggs at $2 give $18.", "Answer: 18 dollars (since 16 - 7 = 9 eggs)", "Answer: In 3 days she earns $18.",
				"She makes **$18** in 1 day.", "She makes\n\\[\n9 \\times 2 = 18\n\\]", "<answer>\n18\n</answer>", "Answer:\n```text\n18\n```", "Answer: 18 m^2",
				`{"answer": 18, "confidence": 0.9}`, "#### 18\n\nHope it helps.", "Answer: 18\nIt is in \\boxed{}.", "A: She has 16 eggs.\nShe makes $18.", `\boxed{18^\circ}`,
			},
			[]string{
				`\boxed{18\sqrt{3}}`, `\boxed{\sqrt{18}}`, `\boxed{18\pi}`, `\boxed{18^{10}}`, `\boxed{\frac{\pi}{18}}`, `\boxed{\frac18}`, "Answer: 18 million", "Answer: 18x + 1",
				"Answer: 18:30", "Answer: 1*8", "Answer: –18", "Answer: 18 000", "Answer: 18e3", "Answer: 18–20", "Answer: x = 1 or x = 18", `\boxed{20} or \boxed{18}`, "Answer: not 18",
				"Answer: 18 Million", "Answer: 18k", "Answer: negative 18", "Answer: less than 18", "Answer: 18½", "Answer: 18²", "Answer: sqrt(18)", "Answer: 20 eggs, where x = 18",
			},
		},
		{map[string]any{"answer": `35^\circ`}, []string{`\boxed{35}`, "Answer: 35°", "Answer: 35 degrees", `Answer: $35^\circ$`, `The answer is $35^\circ$ here.`}, []string{"Answer: $35", "Answer: $35 of $40", "Answer: 35 radians", "Answer: 53°"}},
		{map[string]any{"answer": `5\text{ km}`}, []string{"Answer: 5", "Answer: 5 kilometres"}, []string{"Answer: 5 m", "Answer: 5 miles"}},
		{map[string]any{"answer": "11 (pears)"}, []string{"Answer: 11", "Answer: 11 pears"}, []string{"Answer: 12 (pears)"}},
		{map[string]any{"answer": "3 hours"}, []string{"Answer: 3 h", "Answer: 3 hours."}, []string{"Answer: 3 hours 30 minutes", "Answer: 3 days"}},
		{map[string]any{"answer": "100 °C"}, []string{"Answer: 100°", "Answer: 100 degrees Celsius"}, []string{"Answer: 100 °F"}},
		{map[string]any{"answer": "50 cents"}, []string{"Answer: 50"}, []string{"Answer: $50"}},
		{map[string]any{"answer": `5\ \text{m/s}`}, []string{"Answer: 5 meters per second"}, []string{"Answer: 5 mph", "Answer: 5 m"}},
		{map[string]any{"answer": "5 kJ"}, []string{"Answer: 5", "Answer: 5 kJ"}, []string{"Answer: 5 J"}},
		{map[string]any{"answer": "12 cm^2"}, []string{"Answer: 12 square centimeters", "Answer: 12 cm²"}, []string{"Answer: 12 cm"}},
		{map[string]any{"answer": "7 (apples left)"}, []string{"Answer: 7", "Answer: 7 are left"}, []string{"Answer: —7"}},
		{map[string]any{"answer": "4 july"}, []string{"Answer: 4 July"}, []string{"Answer: 4 june"}},
		{map[string]any{"answer": "10 percent increase"}, []string{"Answer: 10 percent increase"}, []string{"Answer: 10 percent decrease"}},
		{
			map[string]any{"answer": "42"},
			[]string{"Here is my final answer: 42\nI am sure the answer is correct.", "**Final Answer:**\n42\nSay if the answer is unclear."},
			[]string{"So my final answer: 41\nA common mistake is to think the answer is 42."},
		},
		{map[string]any{"question": "Who?\na.Max Born\nb.Isaac Newton\nc.Albert Einstein", "answer": "B"}, []string{"Answer: (B)"}, []string{"Answer: B) Newton or Einstein", "Answer: B) Isaac Newton, I think, or Einstein"}},
		{map[string]any{"answer": "3 pm"}, []string{"Answer: 3 PM"}, []string{"Answer: 3", "Answer: 3 am"}},
		{map[string]any{"answer": "2 x"}, nil, []string{"Answer: 2"}},
		{map[string]any{"answer": "1\u00a0500"}, []string{"Answer: 1500", "Answer: 1\u00a0500\u00a0g", "Answer: 1,500"}, []string{"Answer: 1", "Answer: 500"}},
		{map[string]any{"answer": "-8"}, []string{"Answer: \u20118", "Answer: －8"}, []string{"Answer: 8"}},
		{map[string]any{"answer": "8"}, []string{"To find the answer: take 3 from 11.\nThe answer is 8."}, []string{"Answer: \u20118"}},
		{
			map[string]any{"question": "Which has vitamin A. Pick:\nA. oak\nB. elm\nC. ash", "answer": "B"},
			[]string{"Answer: (B)", "Answer: elm", "Answer: B. elm", "Answer: B) elm, whether young or old", "Pick the nearest answer:\nIt is grey.\nThe answer is (B)."},
			[]string{"Answer: B. ash", "Answer: B) elm or ash", "Answer: B or C", "Answer: B) elm, or perhaps C", "Answer: B, if not oak or ash", "Answer: B or so"},
		},
		{
			map[string]any{"answer": "1 500 kg"},
			[]string{"Answer: 1500", "Answer: 1,500 kg", "Answer: 1 500 kg", `\boxed{1 500 \text{ kg}}`, "**Answer:** 1 500 kg", "The answer is **1 500 kg**.",
				"**1 500 kg**", "Answer: **1 500** kg", "Answer: *1 500 kg*", "Answer: `1 500 kg`", `Answer: "1 500 kg"`, "Answer: $1 500 kg$", "Answer: 1 500 kg to 3 buyers"},
			[]string{"Answer: 1", "Answer: 500 kg", "Answer: 1 500 g", "Answer: 1 500 or 1 600 kg", "Answer: 1 500 kg or 2 kg", "Answer: 1 500 kg, 1 600 kg, 1 700 kg",
				"Answer: 1 500 kg to 9 000 kg", "Answer: 1500 kg - 1600 kg", "It weighs 900 kg to 1500 kg."},
		},
		{map[string]any{"answer": "4250"}, []string{"Answer: 4 250"}, []string{"Answer: 4 250 ml cups", "Answer: 4250 cups to 4300 cups"}},
		{map[string]any{"answer": "n!"}, []string{"Answer: n!"}, []string{"Answer: n"}},
		{map[string]any{"answer": `\leftarrow`}, []string{`\boxed{\leftarrow}`}, []string{`\boxed{\rightarrow}`}},
		{map[string]any{"answer": "1.5"}, []string{"Answer: 1 1/2", `\boxed{1\frac{1}{2}}`, `\boxed{\frac32}`}, []string{"Answer: 1/2"}},
		{map[string]any{"answer": "1800000"}, []string{"Answer: $1.8 million", "Answer: 1.8e6", `\boxed{1.8 \times 10^6}`, "Answer: 1 800 000"}, []string{"Answer: 1.8"}},
		{
			map[string]any{"answer": "B", "choices": colours},
			[]string{"Answer: B (dark green)", "Answer: **B** dark green", `Answer: \(B\)`, "Answer: [b]", "The correct option is B because of its hue.", "B) dark green\n\nIt is darker.", "Answer: B, I think",
				"Answer: b. dark green", "Answer: It is B", "Answer: B) dark green, not A) red", "Answer: B. A tree is green.", "Answer: B. Both (A) and (C) are wrong."},
			[]string{"Answer: not (B)", "Answer: B is wrong, so C", "Answer: B) dark green C) blue", "Answer: B) red", "Unsure:\nA) red\nB) dark green",
				"Answer: B or maybe C", "Answer: B & C", "Answer: (B) and (C)", "Answer: (B) dark green (C) blue", "Answer: B C", "Answer: B or c", "Answer: B) dark green or blue"},
		},
		{map[string]any{"answer": "CO", "choices": []string{"Co", "CO"}}, []string{"Answer: B", "Answer: CO"}, []string{"Answer: A", "Answer: co"}},
		{map[string]any{"answer": `(\frac{\pi}{2}, x+1)`}, []string{`\boxed{\left(\dfrac{\pi}{2},x + 1\right)}`}, []string{`\boxed{(\frac{\pi}{2}, x-1)}`}},
		{map[string]any{"answer": "1,234.50"}, []string{"Answer: 1234.5", `\boxed{1{,}234.5}`, "It costs $1,234.50"}, []string{"Answer: 234.5", "Answer: 1"}},
		{map[string]any{"answer": "-0.75"}, []string{"Answer: −3/4", `\boxed{-\frac{3}{4}}`, "Answer: -$.75"}, []string{"Answer: 0.75", "1-0.75"}},
		{
			map[string]any{"answer": "dark green", "choices": colours},
			[]string{"B", "Answer: b", "Answer: (B)", "The answer is **B) dark green**.", "Answer: Dark Green.", `\boxed{\text{B}}`, "A: no\nB: yes\nI pick option B", "B is right"},
			[]string{"Answer: A", "Answer: B or C", "Answer: B, C", "(A) (B) (C) (D)", "Answer: Blue", "Answer: green", "Answer: B) dark green or C) blue"},
		},
		{map[string]any{"answer": "D", "choices": colours}, []string{"Answer: A cat"}, []string{"Answer: A"}},
		{map[string]any{"answer": "New York"}, []string{"new york", "It is big.\nAnswer: **New  York**.", `Answer: "New York"`}, []string{"Answer: New York City", "York", "Paris or New York"}},
		{map[string]any{"answer": "007", "kind": "Text"}, []string{"Answer: 007"}, []string{"Answer: 7"}},
	} {
		c.fields["question"] = cmp.Or(c.fields["question"], any("What?"))
		q := load(t, c.fields)
		for _, reply := range c.right {
			assert.True(t, q.isRight(reply), "%q for %s", reply, q.Answer)
		}
		for _, reply := range c.wrong {
			assert.False(t, q.isRight(reply), "%q for %s", reply, q.Answer)
		}
	}
}

func TestToysHaveTheAnswersThatTheyClaim(t *testing.T) {
	for i := range 30 {
		q := Game.Draw(gym.Test, 1, i).(*question)
		assert.True(t, q.isRight("Answer: "+q.Answer))
		assert.False(t, q.isRight("Answer: 0"))
	}
}

func FuzzGrader(f *testing.F) {
	f.Add("1,234.5", `So \boxed{-1\frac12 \times 10^{3}} or $3 million (since 1e3 = 2/4)`)
	f.Add("B", "A: no\nAnswer: **B)** [é] or (c)")
	f.Fuzz(func(t *testing.T, key, reply string) {
		for _, q := range []*question{{Answer: key}, {Answer: key, Choices: []string{"a", reply}}} {
			if q.chooseGrading() != nil {
				continue
			}
			if q.isRight(reply); q.Kind == choice || q.Kind == number && strings.Trim(q.Answer, "0123456789.,-") == "" {
				require.True(t, q.isRight("Answer: "+q.Answer), "the key is its own answer")
			}
		}
	})
}
