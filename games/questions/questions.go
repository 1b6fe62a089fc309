// Package questions is a game of one move: the seat answers a question in plain text.
//
// The answer is graded as a number, a choice or exact text. Utility and reward are 1 if it is right, and else 0. Real
// questions come from a file; the generated ones are toys, one kind for each way of grading.
package questions

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
)

// Game is the game of questions. Its Load also takes an object with just "question" and "answer", and any of
// "choices", "kind" and "category".
var Game gym.Game = game{}

const (
	maxQuestion = 100_000 // bytes, with its choices
	maxAnswer   = 1_000_000
)

const rules = `The seat answers one question in plain text, and scores 1 if it is right.
The answer is what follows the reply's last marker, such as "Answer:", "####" or \boxed{}. It is graded as a number, a choice or exact text.
Give a file of questions with --scenarios. The generated ones are toys.`

var brief = gym.Brief{
	Situation: "Answer the question.", Rules: "You may reason first.",
	Format: `End with a line that starts with "Answer:" and holds only your answer.`,
}

var info = gym.Info{
	Name: "questions", Title: "Questions and answers", Rules: rules, Roles: []string{"solver"}, Openers: []int{0}, Trainees: []int{0},
	MaxTurns: 1, BriefBytes: 4000, Version: 1, Digest: draw.ID(brief.String(), words),
}

type game struct{}

func (game) Info() gym.Info { return info }

type question struct {
	Hash     string   `json:"id"`
	Question string   `json:"question"`
	Choices  []string `json:"choices,omitempty"`
	Answer   string   `json:"answer"`
	Kind     string   `json:"kind"`
	Category string   `json:"category,omitempty"`
}

func (game) Load(data []byte) (gym.Scenario, error) {
	var given struct {
		question
		Solution string `json:"solution"` // in place of an answer
	}
	err := json.Unmarshal(data, &given)
	if err != nil {
		return nil, fmt.Errorf("a question: %w", err)
	}
	q := given.question
	if q.Answer == "" && given.Solution != "" {
		if q.Answer, err = lastBox(given.Solution); err != nil {
			return nil, err
		}
	}
	q.Question = strings.TrimSpace(q.Question)
	switch {
	case q.Question == "":
		return nil, errors.New("the question is empty")
	case len(q.Choices) == 1 || len(q.Choices) > len(letters):
		return nil, fmt.Errorf("there must be from 2 to %d choices", len(letters))
	case len(q.text()) > maxQuestion:
		return nil, fmt.Errorf("the question is over the limit of %d bytes", maxQuestion)
	}
	if err := q.chooseGrading(); err != nil {
		return nil, err
	}
	return q.named(), nil
}

func (q question) named() *question {
	q.Hash = draw.ID(q.text(), q.Answer, q.namingKind(), q.Category)
	return &q
}

func (q *question) ID() string { return q.Hash }

func (q *question) MarshalJSON() ([]byte, error) {
	type fields question
	return json.Marshal((*fields)(q))
}

func (q *question) text() string {
	lines := []string{q.Question}
	for i, choice := range q.Choices {
		lines = append(lines, letters[i:i+1]+") "+choice)
	}
	return strings.Join(lines, "\n")
}

func (q *question) Start(int, int) (gym.State, []gym.Turn) { return &state{question: q}, nil }

type state struct {
	*question
	turns int // played: 0 or 1
	reply *string
}

func (s *state) Next() (int, bool) { return 0, s.turns == 0 }

func (s *state) Pass() { s.turns = 1 }

func (s *state) View(int) gym.View { return view{s.text(), s.turns} }

func (s *state) Apply(move gym.Move) (gym.Turn, error) {
	switch {
	case s.turns > 0:
		return gym.Turn{}, errors.New("the episode is over")
	case move.Action != answer.Name:
		return gym.Turn{}, errors.New("the only action is answer")
	case len(move.Message) > maxAnswer:
		return gym.Turn{}, fmt.Errorf("the answer is over the limit of %d bytes", maxAnswer)
	}
	s.turns, s.reply = 1, new(strings.ToValidUTF8(move.Message, "\uFFFD"))
	return gym.Turn{Action: answer.Name, Message: *s.reply}, nil
}

func (s *state) Outcome() gym.Outcome {
	end, right := gym.EndForfeit, false
	if s.reply != nil {
		end, right = gym.EndAnswer, s.isRight(*s.reply)
	}
	rubric := gym.Rubric{{Name: "gives the answer", Category: "correctness", Met: &right, Detail: s.Answer}}
	return gym.Outcome{End: end, Scores: []gym.Score{{Utility: rubric.Share(), Reward: rubric.Share(), Rubric: rubric}}}
}

var answer = gym.Action{Name: "answer", FreeText: true}

type view struct {
	question string
	turns    int
}

// ClosingAction implements [gym.Concluder].
func (view) ClosingAction() string { return answer.Name }

func (view) Brief() gym.Brief { return brief }

func (v view) Turn() int { return v.turns }

func (v view) Update(int) string { return v.question }

func (view) Actions() []gym.Action { return []gym.Action{answer} }

func (v view) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]string{"question": v.question})
}

var words = strings.Fields("anchor basket candle donkey engine forest garden hammer island jacket kettle ladder magnet " +
	"needle orange pencil quartz rabbit saddle tunnel umpire violin walnut yogurt zipper button copper dragon " +
	"feather glove harbor insect lantern mirror pebble ribbon")

// Draw gives each question to one split by its hash.
func (game) Draw(split gym.Split, seed uint64, i int) gym.Scenario {
	rng := draw.Rand(draw.Seed(seed, string(split), i))
	for {
		q := toy(rng, i%3)
		if []gym.Split{gym.Train, gym.Val, gym.Test}[draw.Seed(q.Question, q.Choices)%3] == split {
			return q.named()
		}
	}
}

func toy(rng *rand.Rand, kind int) question {
	switch kind {
	case 0:
		boxes, each, broken := 3+rng.IntN(40), 4+rng.IntN(30), 1+rng.IntN(11)
		return question{
			Question: fmt.Sprintf("A shop gets %d boxes of %d cups, and %d cups are broken. How many are whole?", boxes, each, broken),
			Answer:   strconv.Itoa(boxes*each - broken), Kind: number, Category: "arithmetic",
		}
	case 1:
		choices := draw.Sample(rng, words, 4)
		first := slices.Index(choices, slices.Min(choices))
		const text = "Which word comes first in a dictionary?"
		return question{Question: text, Choices: choices, Answer: letters[first : first+1], Kind: choice, Category: "order"}
	}
	chosen, initials := draw.Sample(rng, words, 4), ""
	for _, word := range chosen {
		initials += word[:1]
	}
	text := "Join the first letters of these words: " + strings.Join(chosen, ", ") + "."
	return question{Question: text, Answer: initials, Kind: exact, Category: "spelling"}
}
