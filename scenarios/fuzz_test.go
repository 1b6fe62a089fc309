package scenarios_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// FuzzCorpora holds whatever is read to be playable, and whatever is imported to be readable again.
func FuzzCorpora(f *testing.F) {
	written, err := os.ReadFile("examples/six.toml")
	require.NoError(f, err)
	questions := []string{"Title\nquestion;answer;A;B\nWhich?;B;1,5;2\n", `{"question": "Which?", "choices": ["a", 2], "answer": 1}`}
	for _, seed := range slices.Concat(recordings, scenarioFiles, questions, []string{string(written)}) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := write(t, text)
		if set, err := scenarios.Load(path, nil); err == nil {
			require.NotEmpty(t, set.Games())
			for _, game := range set.Games() {
				state, _ := set.Draw(game.Info().Name, 0, 0).Start(0, 2)
				require.NotEmpty(t, state.View(0).Brief().String())
				require.LessOrEqual(t, state.Outcome().Scores[0].Reward, 1.0)
			}
		}
		episodes, _ := scenarios.Import(path, gym.Test, nil)
		for _, e := range episodes {
			line, err := record.Encode(e)
			require.NoError(t, err)
			mustLoad(t, write(t, string(line)))
		}
	})
}
