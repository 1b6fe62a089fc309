// Package server is `gym serve`: trainers pull finished episodes, or take a seat through OpenEnv or MCP.
package server

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// The limits that a server has unless it is given others.
const (
	DefaultSessions = 4096
	DefaultIdle     = 15 * time.Minute
)

const (
	maxBody = 1 << 20 // bytes of a request, or of a frame
	// requestTime is how long a request may take to arrive, unless the idle limit is shorter.
	requestTime = 30 * time.Second
	// sendBuffer is small, or the kernel would take a thousand episodes for a caller that reads none.
	sendBuffer = 64 << 10
)

// Options are a server as its user asked for it.
type Options struct {
	// Defaults holds what a request leaves out.
	Defaults    plan.Flags
	Roster      *agents.Roster
	Brief       string // the path of a template for callers' own seats
	BriefFlag   string // the flag that gave it, for errors
	Token       string
	MaxSessions int // sessions and streams together
	Idle        time.Duration
	Log         *run.Log
	Warn        func(string) // must be safe for concurrent use
}

// A Server serves once.
type Server struct {
	Options
	Games    []gym.Game // those that are played unless a caller names others
	defaults plan.Spec
	// scenariosUnderOtherRules gives the scenarios of the defaults, if they have any, under the rules that they do not have.
	scenariosUnderOtherRules func() (*scenarios.Set, error)

	registry *registry
	brief    *llm.Template
	slots    *semaphore.Weighted
	stop     context.CancelCauseFunc
	warned   sync.Map // by message

	nonce    string // keeps the ids of this server's episodes from any other's
	ids      atomic.Uint64
	unseeded atomic.Uint64

	checkedForRelabelling sync.Map // each split and list of games that has been played
}

var errShutdown = errors.New("the server was stopped")

// New checks the options, and connects the models that the defaults name. ctx must last as long as the server.
func New(ctx context.Context, o Options) (s *Server, err error) {
	s = &Server{Options: o, slots: semaphore.NewWeighted(int64(o.MaxSessions)), nonce: rand.Text()}
	if o.Brief != "" {
		if s.brief, err = llm.ReadTemplate(o.Brief); err != nil {
			return nil, badinput.Errorf("%s: %w", o.BriefFlag, err)
		}
	}
	if s.defaults, err = o.Defaults.Spec(o.Roster, s.warnOnce); err != nil {
		return nil, err
	}
	p, err := plan.New(s.defaults)
	if err != nil {
		return nil, err
	}
	s.Games, s.scenariosUnderOtherRules = p.Games, sync.OnceValues(s.loadUnderOtherRules)
	p.Terms.WarnIfIdle(p.Games, o.Warn)
	s.warnIfRelabelled(p)
	if err := s.brief.Try(p.Games); err != nil {
		return nil, badinput.Errorf("%s: %w", o.BriefFlag, err)
	}
	s.registry, err = newRegistry(ctx, s.Options, p)
	return s, err
}

// warnOnce is for what every request could warn of.
func (s *Server) warnOnce(message string) {
	if _, said := s.warned.LoadOrStore(message, true); !said {
		s.Warn(message)
	}
}

// loadUnderOtherRules tells only the server's user why it fails, since the cause may quote a scenario's secrets.
func (s *Server) loadUnderOtherRules() (*scenarios.Set, error) {
	if s.Defaults.Scenarios == "" {
		return nil, nil
	}
	other := 3 - max(1, s.Defaults.Rules)
	set, err := scenarios.LoadColumns(other, s.Defaults.Scenarios, s.Defaults.Columns, s.Warn)
	if err != nil {
		s.Warn(fmt.Sprintf("callers cannot use rules %d: %v", other, err))
	}
	return set, err
}

// Listen opens an address, and refuses any but loopback without a token.
func Listen(address, token string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, badinput.Errorf("--listen takes HOST:PORT, such as 127.0.0.1:8642: %w", err)
	}
	if token == "" && !resolved.IP.IsLoopback() {
		return nil, badinput.Errorf("--listen %s is open to other machines, so it needs a token. "+
			"Fix: set %s to a long secret, here and for the callers, or listen on 127.0.0.1", address, TokenEnv)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w. Fix: choose another --listen", err)
	}
	return listener, nil
}

// Serve answers until ctx ends, which is no error, or until an episode cannot be logged. When it returns, every
// session has ended and been logged.
func (s *Server) Serve(parent context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancelCause(context.WithoutCancel(parent))
	s.stop = stop
	defer context.AfterFunc(parent, func() { stop(errShutdown) })()
	server := &http.Server{
		Handler:     s.guard(s.routes(ctx)),
		ReadTimeout: min(requestTime, s.Idle), WriteTimeout: s.Idle, IdleTimeout: s.Idle,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.SetWriteBuffer(sendBuffer) // without it the stream only runs further ahead
			}
			return ctx
		},
		ErrorLog: log.New(warnings(s.Warn), "", 0),
	}
	go func() { stop(server.Serve(listener)) }()
	<-ctx.Done()
	_ = server.Close()
	_ = s.slots.Acquire(context.WithoutCancel(ctx), int64(s.MaxSessions))
	if err := context.Cause(ctx); !errors.Is(err, errShutdown) {
		return err
	}
	return nil
}

func (s *Server) routes(serving context.Context) http.Handler {
	routes := map[string]struct {
		method string
		handle http.HandlerFunc
	}{
		"/v1/episodes":  {http.MethodPost, s.pull},
		"/ws":           {http.MethodGet, s.openSession},
		"/health":       {http.MethodGet, document(health)},
		"/metadata":     {http.MethodGet, document(metadata)},
		"/schema":       {http.MethodGet, document(schemas)},
		"/openapi.json": {http.MethodGet, document(openAPI)},
		"/mcp":          {http.MethodPost, s.mcpRoute(serving)},
	}
	alsoTaken := map[string]string{"/health": http.MethodHead, "/mcp": http.MethodDelete}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch route, ok := routes[r.URL.Path]; {
		case !ok:
			refuse(w, http.StatusNotFound, "there is no such route: "+
				"POST /v1/episodes streams episodes, and OpenEnv's are played on the WebSocket at /ws")
		case r.Method != route.method && r.Method != alsoTaken[r.URL.Path]:
			w.Header().Set("Allow", route.method)
			refuse(w, http.StatusMethodNotAllowed, r.URL.Path+" takes "+route.method)
		default:
			route.handle(w, r)
		}
	})
}

// record logs a line. A server that cannot do so stops, since its episodes would be lost.
func (s *Server) record(line []byte) error {
	err := s.Log.Add(line)
	if err != nil {
		s.stop(err)
	}
	return err
}

func (s *Server) atCapacity() string {
	return fmt.Sprintf("the server has its limit of %d sessions and streams: close some, or raise its --max-sessions", s.MaxSessions)
}

// A failure has an episode's own keys for one, so that a reader of episodes skips it.
type failure struct {
	Status string `json:"status"`
	Error  string `json:"error"`
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, failure{"error", message})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body)) // the caller may have left
}

func encode(value any) []byte {
	text, _ := quote.JSON(value) // the server's own values
	return append(text, '\n')
}

type warnings func(string)

func (w warnings) Write(message []byte) (int, error) {
	w(strings.TrimSpace(string(message)))
	return len(message), nil
}

// What OpenEnv's tools ask a server about itself.
var (
	//go:embed schema.json
	schemas json.RawMessage
	//go:embed openapi.json
	openAPI json.RawMessage

	health   = map[string]string{"status": "healthy"}
	metadata = map[string]string{
		"name": "socialrl", "version": gym.Release,
		"description": "Negotiation and scheduling games. " +
			"A session is one seat, the gym plays the other, and an action is the model's raw text.",
	}
)

func document(body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, body) }
}
