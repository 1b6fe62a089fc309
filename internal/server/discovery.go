package server

import (
	_ "embed"
	"encoding/json"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
)

// What OpenEnv's tools ask a server about itself.
var (
	//go:embed schema.json
	schemas []byte
	//go:embed openapi.json
	openAPI []byte
)

func document(text []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, json.RawMessage(text)) }
}

func health(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, map[string]string{"status": "healthy"})
}

func metadata(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, map[string]string{
		"name": "socialrl", "version": gym.Release,
		"description": "Negotiation and scheduling games. A session is one seat, the gym plays the other, and an action is the model's raw text.",
	})
}

// noTools answers JSON-RPC as an environment without tools does.
func noTools(w http.ResponseWriter, r *http.Request) {
	const methodNotFound = -32601
	if body, ok := readBody(w, r); ok {
		answer(w, http.StatusOK, map[string]any{
			"jsonrpc": "2.0", "id": gjson.GetBytes(body, "id").Value(),
			"error": map[string]any{"code": methodNotFound, "message": "these games have no tools: play them on the WebSocket at /ws"},
		})
	}
}
