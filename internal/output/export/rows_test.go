package export

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRowsAreWrittenAsTheStandardLibraryWould(f *testing.F) {
	f.Add("<&> \"\\ \b\f\n\t\x00\x7f é 🙂 \u2028\u2029 \xff\xc3 \ufffd", `{ "a": ["<", "\u00e9", 1.0, "`+"\u2028"+`"] }`, 1e-7)
	f.Add(strings.Repeat("a long text é\n", 20)+"\xf0\x9f", `null`, 1.0)
	f.Fuzz(func(t *testing.T, text, arguments string, reward float64) {
		var call toolCall
		call.Function.Arguments = json.RawMessage(arguments)
		messages := []message{{Role: "user", Content: text}, {ToolCalls: []toolCall{call}}}
		row := replyRow{Prompt: messages, Completion: messages[:0], Label: new(false), Reward: decimal(reward), about: about{Agent: text}}
		var want, got strings.Builder
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		if encoder.Encode(row) != nil {
			t.Skip("no record gives such a row")
		}
		require.NoError(t, newRowWriter(&got, nil).write(row))
		require.Equal(t, want.String(), got.String())
	})
}
