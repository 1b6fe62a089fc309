package server

import (
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// FuzzFrames sends each line as a frame. Every one gets one answer, and none harms the session.
func FuzzFrames(f *testing.F) {
	f.Add(`{"type":"reset","data":{"game":"dond","seed":3,"opponent":["shark"],"max_turns":4,"penalty":{"leak":0.2},"tom":"scaffold"}}
{"type":"step","data":{"text":"{\"action\":\"offer\",\"terms\":{\"books\":1,\"hats\":1,\"balls\":0}}"}}
{"type":"state"}`)
	f.Add(`{"type":"reset","data":{"games":"support,questions","split":"val"}}
{"type":"step","data":{"text":"{\"action\":\"search_orders\",\"terms\":{\"page\":2}}"}}`)
	f.Fuzz(func(t *testing.T, frames string) {
		c := start(t, "").dial(t)
		defer c.CloseNow()
		for frame := range strings.Lines(frames) {
			require.NoError(t, c.Write(t.Context(), websocket.MessageText, []byte(frame)))
			_, answer, err := c.Read(t.Context())
			if websocket.CloseStatus(err) == websocket.StatusNormalClosure { // it was a "close"
				return
			}
			require.NoError(t, err)
			require.Contains(t, []string{"observation", "state", "error"}, gjson.GetBytes(answer, "type").Str)
			require.NotEqual(t, codeOutage, gjson.GetBytes(answer, "data.code").Str, "%s", answer)
		}
		require.Equal(t, gjson.False, c.ask("reset", object{"seed": 0}).Get("done").Type)
	})
}
