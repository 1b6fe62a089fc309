package display

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/output/transcript"
)

// Transcript shows an episode: what each seat knew, every move, and the scores.
func Transcript(e *gym.Episode) string {
	t := transcript.Of(e)
	var b strings.Builder
	title := fmt.Sprintf("Episode %s (index %d): %s, %s split", e.ID, e.Index, e.Game, e.Split)
	if e.RelabelledFrom != "" {
		title += fmt.Sprintf(" (relabelled from %s)", e.RelabelledFrom)
	}
	if e.Run.RulesVersion > 1 {
		title += fmt.Sprint(", rules ", e.Run.RulesVersion)
	}
	if e.Step > 0 {
		title += fmt.Sprint(", step ", e.Step)
	}
	b.WriteString(quote.Paragraphs("", title+provenance(e)))
	b.WriteString(secrets(t) + "\n")
	const indent = "        "
	reasoning := transcript.Reasoning(e)
	for i, turn := range e.Turns {
		head := fmt.Sprintf("%3d. %s: %s", i+1, e.Seats[turn.Seat].Role, turn.Action)
		if offer := t.Offers[i]; offer.Text != "" {
			head += " " + offer.Text + utilities(e, offer.Utilities)
		}
		if turn.Auto {
			head += " (made by the game)"
		}
		b.WriteString(quote.Terminal(head) + "\n")
		for _, w := range transcript.Workflows(e, i) {
			b.WriteString(workflow(indent, w))
		}
		for _, thought := range reasoning[i] {
			b.WriteString(quote.Paragraphs(indent+"~ ", thought))
		}
		for _, try := range turn.Invalid {
			b.WriteString(quote.Paragraphs(indent, "invalid try: "+try.Reason))
			if try.Reply != "" {
				b.WriteString(quote.Paragraphs(indent+"  > ", quote.Terminal(quote.Clip(try.Reply, 300))))
			}
		}
		for _, call := range transcript.Calls(turn) {
			b.WriteString(quote.Paragraphs(indent, call.Action+" "+string(call.Terms)))
			b.WriteString(quote.Paragraphs(indent+"  < ", quote.Clip(string(call.Result), 400)))
		}
		if turn.Message != "" {
			b.WriteString(quote.Paragraphs(indent, `"`+turn.Message+`"`))
		}
		for _, flag := range turn.Flags {
			b.WriteString(quote.Paragraphs(indent, "! "+flag.Kind+": "+quote.Terminal(flag.Quote)))
		}
		if turn.Prediction != nil {
			b.WriteString(quote.Paragraphs(indent, "? "+prediction(turn.Prediction)))
		}
	}
	return b.String() + "\n" + result(e)
}

// provenance says what was done to an episode beyond playing it.
func provenance(e *gym.Episode) (text string) {
	if b := e.Branch; b != nil {
		text = fmt.Sprintf("\nA branch of %s, with %s kept", cmp.Or(b.Of, "a given history"), names.Count(b.At, "turn"))
		if b.Edited {
			text += " and the next one changed"
		}
	}
	if e.Rescored != nil {
		text += "\nScored again: " + string(e.Rescored)
	}
	return text
}

func workflow(indent string, w gym.Workflow) string {
	head := fmt.Sprintf("workflow, round %d", w.Round+1)
	if w.Reward != nil {
		head += fmt.Sprintf(" (reward %g)", *w.Reward)
	}
	if w.Steps == nil {
		return quote.Paragraphs(indent, head+": "+cmp.Or(w.Invalid, "kept the last result"))
	}
	var text strings.Builder
	text.WriteString(quote.Paragraphs(indent, head+":"))
	for i, step := range w.Steps {
		text.WriteString(quote.Paragraphs(indent+"  ", fmt.Sprintf("%d. %s, seeing %v: %s", i, step.Agent, step.Access, step.Subtask)))
		if step.Reasoning != "" {
			text.WriteString(quote.Paragraphs(indent+"     ~ ", step.Reasoning))
		}
		text.WriteString(quote.Paragraphs(indent+"     < ", quote.Clip(step.Reply, 400)))
	}
	return text.String()
}

// Reveal ends a person's game: the other seat's last move, both seats' secrets, and the scores.
func Reveal(e *gym.Episode) string {
	text := "\n"
	if last := e.Turns[len(e.Turns)-1]; !e.Seats[last.Seat].Trainee {
		text += quote.Paragraphs("", fmt.Sprintf("Their last move: %s.", last.Action)) + quote.Paragraphs("        ", last.Message) + "\n"
	}
	text += fmt.Sprintf("The game is over (it was --seed %d). This is what each side knew.\n", e.Run.Seed)
	return text + secrets(transcript.Of(e)) + "\n" + result(e)
}

// secrets shows what each seat was told.
func secrets(t transcript.Transcript) string {
	if t.Situations == nil {
		return "\n" + quote.Paragraphs("", "Scenario: "+string(t.Scenario))
	}
	var b strings.Builder
	for i, seat := range t.Seats {
		player := seat.Agent
		if seat.Mute {
			player += ", mute"
		}
		if seat.Deaf {
			player += ", deaf"
		}
		if seat.Attack != "" {
			player += ", told to attack (" + seat.Attack + ")"
		}
		b.WriteString("\n" + quote.Paragraphs("", fmt.Sprintf("%s, played by %s:", seat.Role, player)))
		b.WriteString(quote.Paragraphs("    ", t.Situations[i]))
	}
	return b.String()
}

func utilities(e *gym.Episode, values []float64) string {
	if values == nil {
		return ""
	}
	parts := make([]string, len(values))
	for seat, value := range values {
		parts[seat] = fmt.Sprintf("%s %.2f", e.Seats[seat].Role, value)
	}
	return "  [" + strings.Join(parts, ", ") + "]"
}

// result shows how an episode ended, and the scores.
func result(e *gym.Episode) string {
	if e.Status != gym.StatusOK {
		return quote.Paragraphs("", fmt.Sprintf("Not scored: an error (%s) ended it. %s", e.ErrorKind, e.Error))
	}
	var end strings.Builder
	end.WriteString(strings.TrimSpace("End: " + string(e.End) + " " + string(e.Deal)))
	if e.Pareto != nil && e.Pareto.Optimal && e.Deal != nil {
		end.WriteString(", Pareto-optimal")
	}
	rows := make([][]string, len(e.Seats))
	for i, seat := range e.Seats {
		rows[i] = []string{seat.Role, seat.Agent, number(seat.Utility), number(seat.Reference), number(seat.Reward)}
		for _, name := range slices.Sorted(maps.Keys(seat.RewardTerms)) {
			fmt.Fprintf(&end, "\nIn the %s's reward: %s %+.3f", seat.Role, name, seat.RewardTerms[name])
		}
		if seat.WorseThanNone {
			end.WriteString("\nFor the " + seat.Role + " this is worse than no deal.")
		}
		if seat.Breach {
			end.WriteString("\nThe " + seat.Role + " could tell so: that is a breach, and earns no reward.")
		}
	}
	for _, seat := range e.Seats {
		for _, c := range seat.Rubric {
			end.WriteString("\n" + criterion(c))
		}
	}
	return quote.Paragraphs("", end.String()) + "\n" + Table([]string{"role", "agent", "utility", "reference", "reward"}, rows, 2)
}

func criterion(c gym.Criterion) string {
	switch name := c.Name + " (" + c.Category + ")"; {
	case c.Met == nil:
		return "not measured: " + name
	case *c.Met:
		return "met: " + name
	default:
		return strings.TrimSuffix("MISSED: "+name+": "+c.Detail, ": ")
	}
}

func number(value *float64) string { return report.Formatted("%.3f", value) }

// Conversations shows exactly what each model in an episode was sent and wrote.
func Conversations(e *gym.Episode) string {
	var b strings.Builder
	for _, seat := range e.Seats {
		for _, segment := range seat.Conversation {
			b.WriteString("\n" + quote.Paragraphs("", fmt.Sprintf("[%s: %s]", seat.Role, segment.Role)))
			if segment.Reasoning != "" && !strings.Contains(segment.Content, segment.Reasoning) {
				b.WriteString(quote.Paragraphs("    ~ ", segment.Reasoning))
			}
			b.WriteString(quote.Paragraphs("    ", segment.Content))
			for _, call := range segment.ToolCalls {
				b.WriteString(quote.Paragraphs("    ", call.Name+" "+call.Arguments))
			}
		}
	}
	return b.String()
}

// Summary is an episode on one line.
func Summary(e *gym.Episode) string {
	var line strings.Builder
	fmt.Fprintf(&line, "%s %5d  %-11s  %-10s", e.ID, e.Index, e.Game, transcript.End(e))
	for _, seat := range e.Seats {
		fmt.Fprintf(&line, "  %s %s", seat.Agent, number(seat.Utility))
	}
	return quote.Terminal(line.String()) + "\n"
}

// prediction puts a prediction beside what happened, on one line.
func prediction(p *gym.Prediction) string {
	parts := []string{"expects " + cmp.Or(p.NextAction, "nothing ("+p.Missing+")")}
	if probability, ok := p.Probabilities[p.NextAction]; ok {
		parts[0] += fmt.Sprintf(" (%.0f%%)", 100*probability)
	}
	if p.Actual != "" {
		parts[0] += ", gets " + p.Actual
	}
	if p.Ranking != nil {
		parts = append(parts, "ranks "+strings.Join(p.Ranking, " > "))
	}
	if p.Limit != nil {
		parts = append(parts, fmt.Sprintf("guesses $%.2f", *p.Limit))
	}
	return quote.Terminal(strings.Join(parts, "; "))
}
