package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// pull streams finished episodes.
func (s *Server) pull(w http.ResponseWriter, r *http.Request) {
	if !s.slots.TryAcquire(1) {
		refuse(w, http.StatusTooManyRequests, s.atCapacity())
		return
	}
	defer s.slots.Release(1)
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	out := &stream{server: s, response: w, control: http.NewResponseController(w)}
	p, err := s.planPull(r.Context(), body)
	if err == nil {
		pulled, salt := run.Run{Plan: p, Roster: s.Roster}, s.freshID()
		hasModel := p.Judges() != nil || s.Roster.IsModel(p.Contestants[0].Agent) || slices.ContainsFunc(p.Opponents, s.Roster.IsModel)
		afterPlay := func(e *gym.Episode, stopped error) {
			if hasModel { // which plays differently each time
				e.ID = draw.ID(e.ID, salt)
			}
			if stopped != nil {
				_ = s.keep(e, fmt.Errorf("its stream ended: %w", stopped)) // a failure to log stops the server
			}
		}
		err = pulled.Stream(r.Context(), run.Stream{Out: out, Workers: s.registry.workers, Warn: s.Warn, AfterPlay: afterPlay})
	}
	out.end(err)
}

func (s *Server) planPull(ctx context.Context, body []byte) (*plan.Plan, error) {
	var c choices
	var agent, shard word
	var n, group count
	var eachOpponent bool
	own := fields{"agent": &agent, "n": &n, "group": &group, "shard": &shard, "each_opponent": &eachOpponent}
	if err := c.fields(own).read(body); err != nil {
		return nil, badinput.Mark(err)
	}
	spec, err := s.spec(ctx, c)
	if err != nil {
		return nil, err
	}
	spec.N, spec.Group, spec.Seed = int(n), int(group), *cmp.Or(c.seed, &spec.Seed)
	spec.EachOpponent = eachOpponent
	if spec.Shard, err = plan.ParseShard(string(shard)); err != nil {
		return nil, spec.Blame("shard", err)
	}
	if agent != "" {
		found, err := s.registry.agentsNamed(ctx, underTest, []string{string(agent)})
		if err != nil {
			return nil, err
		}
		if len(found) != 1 {
			const format = "%q is a pool, and one agent is needed here: choose one of its members, such as %s"
			return nil, spec.Refuse("agent", format, agent, found[0].Name())
		}
		spec.Entrants = plan.Solo(found[0])
	}
	return s.plan(spec)
}

func readBody(w http.ResponseWriter, r *http.Request) (body []byte, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d bytes", maxBody))
	} else if err != nil {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Second))
		refuse(w, http.StatusRequestTimeout, "the body did not arrive whole and in time")
	}
	return body, err == nil
}

// A stream logs each line, and sends it at once.
type stream struct {
	server   *Server
	response http.ResponseWriter
	control  *http.ResponseController
	begun    bool
	broken   error
}

func (s *stream) Write(line []byte) (int, error) {
	if err := s.server.record(line); err != nil {
		return 0, err
	}
	if s.broken == nil {
		s.send(line)
	}
	return len(line), s.broken
}

func (s *stream) send(line []byte) {
	if !s.begun {
		s.begun = true
		s.response.Header().Set("Content-Type", "application/x-ndjson")
	}
	s.allowTime()
	_, s.broken = s.response.Write(line)
	if s.broken == nil {
		s.broken = s.control.Flush()
	}
}

func (s *stream) allowTime() { _ = s.control.SetWriteDeadline(time.Now().Add(s.server.Idle)) }

// end gives a stream that stopped early a last line with the cause, and then breaks it off, so that no client
// takes it for whole.
func (s *stream) end(err error) {
	s.allowTime()
	switch {
	case err == nil:
	case errors.Is(s.broken, os.ErrDeadlineExceeded):
		s.server.Warn(fmt.Sprintf("a stream was dropped, since its caller read nothing for %s (--idle)", s.server.Idle))
	case s.broken != nil:
	case s.begun:
		s.send(encode(failure{"error", err.Error()}))
		panic(http.ErrAbortHandler)
	case badinput.Is(err):
		refuse(s.response, http.StatusBadRequest, err.Error())
	default:
		refuse(s.response, http.StatusServiceUnavailable, err.Error())
	}
}
