package server

import (
	_ "embed"
	"encoding/json"
	"net/http"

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
