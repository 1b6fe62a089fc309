// Package command runs a user's program, which answers a line with a line: a turn with a move, or an episode with rewards.
package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// Provider is a program's in gym.toml, and in its settings.
const Provider = "command"

// Options say how to run a program.
type Options struct {
	Command []string
	Noun    string // what errors call it, if it is no agent
	Dir     string
	Timeout time.Duration // for one reply
	Most    int           // copies running at once
	Brief   *llm.Template // may be nil
}

// An Agent runs copies of one program, until it is closed.
type Agent struct {
	Options
	name     string
	settings json.RawMessage

	mu       sync.Mutex
	programs []*program
	seats    int // given out so far, which numbers them
	closed   bool
}

// New finds the program, and starts nothing.
func New(name string, o Options) (*Agent, error) {
	dir, err := filepath.Abs(o.Dir) // or a relative program would be looked for within it twice
	if err != nil {
		return nil, err
	}
	o.Dir, o.Command = dir, slices.Clone(o.Command)
	parts := []any{strings.Join(o.Command, "\x00")}
	for _, word := range o.Command { // so that a resume notices a script that was edited
		const largestScript = 1 << 20
		if info, err := os.Stat(o.inDir(word)); err == nil && info.Mode().IsRegular() && info.Size() < largestScript {
			if content, err := os.ReadFile(o.inDir(word)); err == nil {
				parts = append(parts, content)
			}
		}
	}
	if filepath.Base(o.Command[0]) != o.Command[0] {
		o.Command[0] = o.inDir(o.Command[0])
	}
	if _, err := exec.LookPath(o.Command[0]); err != nil {
		return nil, fmt.Errorf(`%w. Fix: name a program that is installed, with each argument apart, `+
			`as in command = ["python3", "agent.py"]`, err)
	}
	// The command itself stays out of the record, since it may hold a key.
	settings, err := json.Marshal(struct {
		Provider string `json:"provider"`
		Command  string `json:"command"`
		Brief    string `json:"brief,omitempty"`
	}{Provider, draw.ID(parts...), o.Brief.Digest()})
	return &Agent{Options: o, name: name, settings: settings}, err
}

func (o Options) inDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(o.Dir, path)
}

// Name implements [gym.Agent].
func (a *Agent) Name() string { return a.name }

// Identity implements [gym.Identifier], as far as the gym can know what decides a program's play.
func (a *Agent) Identity() (configured string, resolved json.RawMessage, snapshot string) {
	return string(a.settings), a.settings, ""
}

// Join implements [gym.Agent].
func (a *Agent) Join(seating gym.Seating) gym.Player { return &player{agent: a, seating: seating} }

// Close stops every copy.
func (a *Agent) Close() error {
	a.mu.Lock()
	a.closed = true
	programs := a.programs
	a.mu.Unlock()
	var stopping errgroup.Group
	for _, p := range programs {
		stopping.Go(p.stop)
	}
	if err := stopping.Wait(); err != nil {
		return fmt.Errorf("%s %s: %w", cmp.Or(a.Noun, "agent"), a.name, err)
	}
	return nil
}

// seat gives a seat the copy that will play all its turns. Only when no more may start does a copy take a second
// seat; waiting for a free one instead could deadlock a game against itself.
func (a *Agent) seat() (_ *program, id string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return nil, "", errors.New("the agent has been closed")
	}
	a.programs = slices.DeleteFunc(a.programs, (*program).ended)
	var p *program
	if len(a.programs) > 0 {
		p = slices.MinFunc(a.programs, func(p, q *program) int { return p.seats - q.seats })
	}
	if p == nil || p.seats > 0 && len(a.programs) < a.Most {
		if p, err = start(a.Command, a.Dir); err != nil {
			return nil, "", err
		}
		a.programs = append(a.programs, p)
	}
	p.seats++
	a.seats++
	return p, strconv.Itoa(a.seats), nil
}

func (a *Agent) release(p *program) {
	a.mu.Lock()
	defer a.mu.Unlock()
	p.seats--
}

type player struct {
	agent     *Agent
	seating   gym.Seating
	program   *program // from the first move on
	id        string
	turnsTold int
	deals     []valuedDeal
}

// A turn is the line that a program reads.
type turn struct {
	Episode string       `json:"episode"`
	Game    string       `json:"game"`
	Role    string       `json:"role"`
	Seed    uint32       `json:"seed"`
	Turn    int          `json:"turn"`
	View    gym.View     `json:"view"`
	Brief   string       `json:"brief"`
	Text    string       `json:"text"`
	Actions []gym.Action `json:"actions"`
	Deals   []valuedDeal `json:"deals,omitempty"`
	Refused string       `json:"refused,omitempty"`
}

func (p *player) Move(ctx context.Context, view gym.View, refused string) (_ gym.Move, err error) {
	if p.program == nil {
		if p.program, p.id, err = p.agent.seat(); err != nil {
			return gym.Move{}, failure{err}
		}
		if v, ok := bargain.ViewOf(view); ok {
			p.deals = dealsByWorth(v.Side)
		}
	}
	t := turn{
		Episode: p.id, Game: p.seating.Game, Role: p.seating.Role, Seed: uint32(p.seating.Seed), Turn: view.Turn(), View: view,
		Text: "That was not a legal move: " + refused + ".", Actions: view.Actions(), Deals: p.deals, Refused: refused,
	}
	if t.Brief, err = p.agent.Brief.Render(p.seating, view); err != nil {
		return gym.Move{}, err
	}
	if refused == "" {
		t.Text, p.turnsTold = view.Update(p.turnsTold), view.Turn()
	}
	request, err := json.Marshal(t)
	if err != nil {
		return gym.Move{}, err
	}
	line, err := p.program.ask(ctx, append(request, '\n'), p.agent.Timeout, func(line string) bool {
		_, err := parse(line, t.Actions)
		return err == nil && (!t.Actions[0].FreeText || strings.HasPrefix(line, `"`)) // bare free text could be anything
	})
	if err != nil {
		return gym.Move{}, failure{err}
	}
	return parse(line, t.Actions)
}

// Remember implements [llm.Rememberer]. The program's first line tells all that has happened.
func (*player) Remember(gym.View, llm.PastTry) error { return nil }

func parse(line string, actions []gym.Action) (gym.Move, error) {
	var text string
	if !strings.HasPrefix(line, `"`) || json.Unmarshal([]byte(line), &text) != nil { // a string can hold a reply of several lines
		text = line
	}
	return reply.Parse(text, actions)
}

func (p *player) Leave(seat *gym.Seat) {
	seat.Settings = p.agent.settings
	if p.program != nil {
		p.agent.release(p.program)
	}
}

// A failure is a program's, and so a [gym.Outage].
type failure struct{ error }

func (failure) Kind() string { return Provider }
