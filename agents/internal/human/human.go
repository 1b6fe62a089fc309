// Package human seats a person, who reads and types in a terminal.
package human

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// Name is the agent's spec.
const Name = "human"

// An Agent is one terminal. It plays one episode at a time.
type Agent struct {
	out   io.Writer
	lines func() <-chan string
}

// New reads nothing until the first move.
func New(in io.Reader, out io.Writer) *Agent {
	return &Agent{out, sync.OnceValue(func() <-chan string {
		// A read cannot be interrupted, so it happens apart from the move that waits for it.
		lines := make(chan string)
		go func() {
			defer close(lines)
			for scanner := bufio.NewScanner(in); scanner.Scan(); {
				lines <- scanner.Text()
			}
		}()
		return lines
	})}
}

// Name implements [gym.Agent].
func (a *Agent) Name() string { return Name }

// Join implements [gym.Agent].
func (a *Agent) Join(gym.Seating) gym.Player { return &player{Agent: a, told: -1} }

type player struct {
	*Agent
	told int // how many turns have been shown; -1 before the brief
}

// Move asks until it gets a legal move: a slip of the finger costs a person no try.
func (p *player) Move(ctx context.Context, view gym.View, refused string) (gym.Move, error) {
	v, ok := bargain.ViewOf(view)
	if !ok {
		return p.moveInGeneral(ctx, view, refused)
	}
	if p.told < 0 {
		p.say("\n" + v.Brief().Situation + "\n\n" + help(v))
	}
	p.tell(v, refused, v.News)
	return p.ask(ctx, func(line string) (gym.Move, bool) { return p.obey(v, line) })
}

// Remember implements [llm.Rememberer]. The first prompt tells all that has happened.
func (*player) Remember(gym.View, llm.PastTry) error { return nil }

// tell says why the last move was refused, or else what has happened since.
func (p *player) tell(view gym.View, refused string, news func(since int) string) {
	if refused != "" {
		p.say("Not played: " + refused + ".")
	} else {
		p.say("\n" + news(max(0, p.told)))
	}
	p.told = view.Turn()
}

// ask reads lines, trimmed and not blank, until one is a move.
func (p *player) ask(ctx context.Context, read func(line string) (gym.Move, bool)) (gym.Move, error) {
	for {
		fmt.Fprint(p.out, "> ")
		select {
		case <-ctx.Done():
			return gym.Move{}, ctx.Err()
		case line, open := <-p.lines():
			if !open {
				return gym.Move{}, errors.New("the input ended before the game did")
			}
			line = strings.TrimSpace(line)
			if line == "" {
				continue
			}
			if move, ok := read(line); ok {
				return move, nil
			}
		}
	}
}

func (p *player) obey(v *bargain.View, line string) (gym.Move, bool) {
	switch strings.ToLower(line) {
	case "help", "?":
		p.say(help(v))
	case "brief":
		p.say(v.Brief().Situation)
	default:
		move, err := parse(v, line)
		if err == nil {
			return move, true
		}
		p.say("Not played: " + err.Error() + ". Type help for the commands.")
	}
	return gym.Move{}, false
}

func (p *player) say(text string) { fmt.Fprint(p.out, quote.Paragraphs("", text)) }

func help(v *bargain.View) string {
	var terms []string
	meaning := ""
	for _, is := range v.Issues {
		terms = append(terms, strings.ToUpper(is.Name))
		if is.Kind == bargain.Share {
			meaning = ", with what you keep"
		}
	}
	return fmt.Sprintf(`You take turns, %d moves in all. Whatever follows a command is your message.
- offer %s: propose terms%s
- accept, reject: answer their offer
- talk MESSAGE: only say something
- walk: leave with no deal
- brief, help: show your situation, or this list`, v.MaxTurns, strings.Join(terms, " "), meaning)
}

const shortForm = `Or just type the action, its terms and your message: get_order {"order_id": "ORD-10001"}`

// moveInGeneral shows a game that is no bargain as a model would see it, and reads a line as a model's reply.
func (p *player) moveInGeneral(ctx context.Context, view gym.View, refused string) (gym.Move, error) {
	actions := view.Actions()
	if p.told < 0 {
		p.say("\n" + view.Brief().String())
		if !actions[0].FreeText {
			p.say(shortForm)
		}
	}
	p.tell(view, refused, view.Update)
	return p.ask(ctx, func(line string) (gym.Move, bool) {
		message := ""
		if !actions[0].FreeText && !strings.HasPrefix(line, "{") {
			name, rest, _ := strings.Cut(line, " ")
			end := strings.LastIndex(rest, "}") + 1
			line, message = reply.CallText(name, rest[:end]), strings.TrimSpace(rest[end:])
		}
		move, err := reply.Parse(line, actions)
		if err != nil {
			p.say("Not played: " + err.Error() + ".")
		}
		move.Message = strings.TrimSpace(move.Message + " " + message)
		return move, err == nil
	})
}
