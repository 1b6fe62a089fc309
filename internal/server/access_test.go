package server

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const small = `{"games": "dond", "n": 1}`

func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	t.Parallel()
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		_, err := Listen(address, "")
		assert.ErrorContains(t, err, "set GYM_TOKEN", address)
	}
	_, err := Listen("8642", "")
	assert.ErrorContains(t, err, "HOST:PORT")
}

func TestATokenIsAskedOfAllButHealth(t *testing.T) {
	t.Parallel()
	r := start(t, "", func(o *Options) { o.Token = "s3cret" })
	for header, want := range map[string]int{
		"": 401, "Bearer": 401, "Bearer s3cre": 401, "s3cret": 401, "Bearer s3cret": 200, "bearer s3cret": 200,
		"Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:s3cret")): 200,
	} {
		status, answer := r.call(t, "POST", "/v1/episodes", small, "Authorization", header, "Host", "gym.example")
		assert.Equal(t, want, status, header)
		assert.NotContains(t, answer, "s3cret")
	}
	for path, want := range map[string]int{"/health": 200, "/ws": 401, "/schema": 401} {
		status, _ := r.call(t, "GET", path, "")
		assert.Equal(t, want, status, path)
	}
}

func TestWebPagesAreRefused(t *testing.T) {
	t.Parallel()
	r := start(t, "")
	for _, headers := range [][]string{
		{"Origin", "https://page.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Sec-Fetch-Site", "cross-site"},
		{"Host", "rebound.example", "Origin", "http://rebound.example"},
	} {
		status, _ := r.call(t, "POST", "/v1/episodes", small, headers...)
		assert.Equal(t, http.StatusForbidden, status, headers)
		status, _ = r.call(t, "GET", "/ws", "", append(headers, "Upgrade", "websocket", "Connection", "Upgrade")...)
		assert.Equal(t, http.StatusForbidden, status, headers)
	}
	status, _ := r.call(t, "POST", "/v1/episodes", small, "Origin", r.url)
	assert.Equal(t, http.StatusOK, status, "some WebSocket libraries name the server as their origin")
	status, _ = r.call(t, "POST", "/v1/episodes", small, "Host", strings.Replace(r.url, "http://127.0.0.1", "localhost", 1))
	assert.Equal(t, http.StatusOK, status)
}
