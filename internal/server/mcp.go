package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/reply"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

const taskURI = "socialrl://task"

// TaskGame is the game that MCP clients play: the first of one seat that comes with a reference solution.
func TaskGame() gym.Game {
	all := games.All()
	return all[slices.IndexFunc(all, func(game gym.Game) bool {
		_, solvable := game.(gym.Solvable)
		return solvable && plan.OneSeat(game)
	})]
}

// A taskSession is one MCP session: a task, with a world of its own. Each call of a tool is a move.
type taskSession struct {
	*mcp.Server
	mu      sync.Mutex
	episode *episode
}

func (s *Server) openTask(ctx context.Context, arguments []byte) (*taskSession, error) {
	var c choices
	var name word
	if err := (fields{"seed": &c.seed, "split": &c.split, "max_turns": &c.maxTurns, "name": &name}).read(arguments); err != nil {
		return nil, badinput.Mark(err)
	}
	info := TaskGame().Info()
	c.games, c.role, c.tom, c.bonus = list{info.Name}, word(info.Roles[0]), "off", sizes{}
	var tools []reply.Tool
	e, err := s.begin(ctx, c, opening{}, &llm.Guest{Label: string(name), Protocol: "mcp", TakeTools: func(given []reply.Tool) { tools = given }})
	if err != nil {
		return nil, err
	}
	first, err := e.advance()
	if err != nil {
		return nil, err
	}
	task := textOf(first.Observation.Messages)
	implementation := &mcp.Implementation{Name: "socialrl-" + info.Name, Version: gym.Release}
	d := &taskSession{episode: e, Server: mcp.NewServer(implementation, &mcp.ServerOptions{Instructions: task})}
	for _, tool := range tools {
		d.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters}, d.call)
	}
	// Not every client shows its model the instructions.
	const about = "The request to handle, and the facts to give"
	d.AddPrompt(&mcp.Prompt{Name: "task", Description: about}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: task}}}}, nil
	})
	d.AddResource(&mcp.Resource{URI: taskURI, Name: "task", Description: about, MIMEType: "text/plain"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: taskURI, Text: task}}}, nil
		})
	return d, nil
}

func textOf(messages []gym.Segment) string {
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = message.Content
	}
	return strings.Join(texts, "\n\n")
}

type grade struct {
	*scores
	Reward *float64   `json:"reward"`
	Passed *bool      `json:"passed"`
	Rubric gym.Rubric `json:"rubric"`
}

func (d *taskSession) call(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	say := func(text string, failed bool) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.episode.Done {
		return say("The task is over. A new session takes another.", true), nil
	}
	call := gym.ToolCall{Name: request.Params.Name, Arguments: string(request.Params.Arguments)}
	r, err := d.episode.step(llm.Answer{Calls: []gym.ToolCall{call}})
	if err != nil {
		return nil, err
	}
	if !r.Done {
		text := textOf(r.Observation.Messages)
		return say(text, strings.HasPrefix(text, llm.NotRun) || strings.HasPrefix(text, `{"error"`)), nil
	}
	seat := d.episode.Record.Seats[0]
	graded := grade{r.Metadata, r.Reward, seat.Passed, seat.Rubric}
	result := say(string(encode(graded)), false)
	result.StructuredContent = graded
	return result, nil
}

// attend waits until a session is closed, or closes it when ctx ends, and then logs a task that was not finished.
func (d *taskSession) attend(ctx context.Context, session *mcp.ServerSession) {
	defer context.AfterFunc(ctx, func() { _ = session.Close() })()
	_ = session.Wait() // however it ended, the caller has gone
	d.leave()
}

func (d *taskSession) leave() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.episode.abandon(errLeft)
}

// ServeTask gives one task to the MCP client at the other end of a transport. seed chooses it, as in a reset.
func (s *Server) ServeTask(ctx context.Context, transport mcp.Transport, seed uint64) error {
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	d, err := s.openTask(ctx, fmt.Appendf(nil, `{"seed": %d}`, seed))
	if err != nil {
		return err
	}
	session, err := d.Connect(ctx, transport, nil)
	if err != nil {
		d.leave()
		return err
	}
	d.attend(ctx, session)
	return d.episode.err
}

type taskKey struct{}

// mcpRoute serves MCP's streamable HTTP. The URL's query chooses a session's task.
func (s *Server) mcpRoute(serving context.Context) http.HandlerFunc {
	sessions := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		server, _ := r.Context().Value(taskKey{}).(*mcp.Server)
		return server
	}, &mcp.StreamableHTTPOptions{
		JSONResponse: true, SessionTimeout: s.Idle, MaxRequestBodyBytes: maxBody,
		DisableLocalhostProtection: true, // guard does that
	})
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Session-Id") != "" || r.Method != http.MethodPost {
			sessions.ServeHTTP(w, r)
			return
		}
		body, ok := readBody(w, r)
		if !ok {
			return
		}
		fail := func(code int, message string) {
			cause := map[string]any{"code": code, "message": message}
			answer(w, http.StatusOK, map[string]any{"jsonrpc": "2.0", "id": gjson.GetBytes(body, "id").Value(), "error": cause})
		}
		const methodNotFound, invalidParams, serverError = -32601, -32602, -32000
		if gjson.GetBytes(body, "method").Str != "initialize" {
			fail(methodNotFound, "a task needs a session: send initialize first")
			return
		}
		if !s.slots.TryAcquire(1) {
			fail(serverError, s.atCapacity())
			return
		}
		d, err := s.openTask(serving, objectOf(r.URL.Query()))
		if err != nil {
			s.slots.Release(1)
			fail(map[bool]int{true: invalidParams, false: serverError}[badinput.Is(err)], err.Error())
			return
		}
		r = r.WithContext(context.WithValue(r.Context(), taskKey{}, d.Server))
		r.Body = io.NopCloser(bytes.NewReader(body))
		sessions.ServeHTTP(w, r)
		go func() {
			defer s.slots.Release(1)
			defer d.leave()
			for session := range d.Sessions() { // one, unless the request was refused
				d.attend(serving, session)
			}
		}()
	}
}

// objectOf reads a query as JSON, with digits as numbers.
func objectOf(query url.Values) []byte {
	object := map[string]any{}
	for key := range query {
		object[key] = query.Get(key)
		if key != "name" && gjson.Valid(query.Get(key)) {
			object[key] = json.RawMessage(query.Get(key))
		}
	}
	return encode(object)
}
