package reply

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/referee"
)

// thinkNames may have a maker's prefix, as in mm:think or longcat_think.
const thinkNames = `((?:[a-z\d]+[:_])?(?:think(?:_never_used_\w+)?|thinking|thoughts?|reasoning)|reflection|scratchpad|analysis|inner_monologue)`

// The marks that models put around private reasoning. Where there is a group, it is the tag's name.
var (
	openingTag = regexp.MustCompile(`(?i)^(?:<` + thinkNames + `(?:\s[^<>]{0,80})?>|\[think\]|◁think▷|` +
		`<\|(?:channel\|>analysis|channel>thought|(?:begin_of_thought|start_thinking|think|inner_prefix)\|>))`)
	closingTag = regexp.MustCompile(`(?i)^(?:</` + thinkNames + `\s*>|\[/think\]|◁/think▷|<channel\|>|` +
		`<\|(?:channel\|>final|(?:end_of_thought|end_thinking|/think|inner_suffix)\|>))`)
)

// tagStarts holds the characters that a thinking tag can start with.
const tagStarts = "<[◁"

// mayHaveTags looks for the ASCII ones apart, which is far faster than for all of tagStarts.
func mayHaveTags(text string) bool {
	return strings.ContainsAny(text, "<[") || strings.Contains(text, "◁")
}

// A tag opens or closes thinking. Its length is 0 where there is none.
type tag struct {
	length int
	name   string
	opens  bool
}

// tagAt returns the thinking tag at the start of text.
func tagAt(text string) tag {
	if text[0] != '<' && text[0] != '[' && !strings.HasPrefix(text, "◁") {
		return tag{}
	}
	text = text[:min(len(text), 100)]
	if match := openingTag.FindStringSubmatch(text); match != nil {
		return tag{len(match[0]), strings.ToLower(match[1]), true}
	}
	if match := closingTag.FindStringSubmatch(text); match != nil {
		return tag{len(match[0]), strings.ToLower(match[1]), false}
	}
	return tag{}
}

// cutThinking returns the thinking that text opens with and what follows it, or false if it never closes. Any
// closing tag will do, since models mix them up, except one that closes a section inside the thinking.
func cutThinking(text string) (thinking, rest string, closed bool) {
	outer, inner := tagAt(text), map[string]bool{}
	for i := outer.length; i < len(text); i++ {
		switch t := tagAt(text[i:]); {
		case t.opens:
			inner[t.name] = t.name != outer.name
		case t.length > 0 && !inner[t.name]:
			return text[outer.length:i], text[i+t.length:], true
		}
	}
	return text[outer.length:], "", false
}

// splitThinking takes for thinking what is between tags, what follows a tag that never closes, and all before a closing
// tag that nothing opened. If there is such a lone tag, afterLone is where the text after the last one starts, and else 0.
func splitThinking(text string) (said []byte, thoughts []string, afterLone int) {
	for rest := text; rest != ""; {
		switch t := tagAt(rest); {
		case t.opens:
			var thought string
			thought, rest, _ = cutThinking(rest)
			thoughts = append(thoughts, thought)
		case t.length > 0:
			rest, thoughts = rest[t.length:], append(thoughts, string(said))
			said, afterLone = said[:0], len(text)-len(rest)
		default:
			said, rest = append(said, rest[0]), rest[1:]
		}
	}
	return said, thoughts, afterLone
}

// Split returns what a text says outside its thinking, and the thinking.
func Split(text string) (said, thinking string) {
	if text = withChannels(text); !mayHaveTags(text) {
		return strings.TrimSpace(text), ""
	}
	outside, thoughts, _ := splitThinking(text)
	return withoutTokens(string(outside)), strings.TrimSpace(specialToken.ReplaceAllString(strings.Join(thoughts, "\n"), ""))
}

// WithoutThinking returns what a text says outside its thinking.
func WithoutThinking(text string) string {
	said, _ := Split(text)
	return said
}

// withoutTags takes only tagged thinking out of a move's message. A special token there is the model's own text, which the game defuses.
func withoutTags(message string) string {
	if !mayHaveTags(message) {
		return strings.TrimSpace(message)
	}
	outside, _, _ := splitThinking(message)
	return strings.TrimSpace(string(outside))
}

// SaidIn returns an invalid try without its thinking. Of one that was clipped it returns nothing, since a lone tag that
// closed the thinking may be in the part that was lost.
func SaidIn(try gym.Invalid) string {
	said, thinking := Split(try.Reply)
	switch {
	case len(try.Reply) >= referee.RecordedReply && strings.HasSuffix(try.Reply, "…"):
		return ""
	case thinking == "":
		return try.Reply
	}
	return said
}

// Parts returns what a reply says, and its thinking, which an older record has only between tags.
func Parts(segment gym.Segment) (said, thinking string) {
	if said, tagged := Split(segment.Content); segment.Role == "assistant" && tagged != "" {
		return said, cmp.Or(segment.Reasoning, tagged)
	}
	return segment.Content, segment.Reasoning
}
