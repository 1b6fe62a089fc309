package questions

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// marker matches what announces an answer outright. "A:" does so only at the start of a line.
	marker = regexp.MustCompile(`(?im)\\boxed\s*\{|####|<answer>|\banswer\b["*_ ]*(?:is[*_ ]*:|[:：=])|\bfinal answer[*_ ]*is\b|^[ *]*(?-i:A):`)
	// mention matches an answer that is given in passing, unless it is someone else's.
	mention = regexp.MustCompile(`(?i)(previous |earlier |their |your |'s )?\b(?:answer|correct (?:option|choice))(?: to [\w ]{1,30}?)?[*_ ]+(?:is|would be|will be)\b`)
	// conclusion is a last line that says what the answer is.
	conclusion = regexp.MustCompile(`(?i)\n[^\n]*\b(?:the|my|correct|right) (?:answer|option|choice)[*_ ]+is\b[^\n]*\s*$`)
	// midSentence is what comes before a marker that is only part of a sentence, as in "Pick the nearest answer:".
	midSentence = regexp.MustCompile(`\pL+ +\pL+ +$`)
	remark      = regexp.MustCompile(`(?i)^\W*(?:correct|incorrect|right|wrong|helpful|based|not)\b`)
	// markup is a line that only opens or closes a block.
	markup     = regexp.MustCompile("^(?:```\\w*|</?\\w+>|\\\\[\\[\\]]|[\\s*_$#=-]*)$")
	otherBox   = regexp.MustCompile(`\\boxed\s*\{.*\}[\s$\\()]*(?:\\text\{)?\s*or\b[\s$\\(){}]*$`)
	listItem   = regexp.MustCompile(`^\d+[.)]\s+\pL`)
	optionLine = regexp.MustCompile(`^[\s*-]*\(?[A-Z][).:]`)
	jsonRest   = regexp.MustCompile(`\s*(?:,\s*"\w+"\s*:.*|\}\s*)$`)
)

// answerIn finds a reply's answer: after its last marker, else after its last mention of one, else on its last line.
func (q *question) answerIn(reply string) (answer string, isMarked bool) {
	for _, at := range slices.Backward(marker.FindAllStringIndex(reply, -1)) {
		mark, rest := reply[at[0]:at[1]], reply[at[1]:]
		answer = firstLine(rest)
		linesFollow := strings.Contains(strings.TrimSpace(rest), "\n")
		switch {
		case strings.HasSuffix(mark, "{") && otherBox.MatchString(reply[max(0, at[0]-200):at[0]]):
			return "", true
		case strings.HasSuffix(mark, "{"):
			answer = inBraces(rest)
		case strings.Contains(mark, `"`):
			answer = jsonRest.ReplaceAllString(answer, "")
		case q.Kind == choice && strings.HasSuffix(mark, "A:"), listItem.MatchString(answer):
			continue
		case (mark == "####" || strings.HasSuffix(mark, "A:")) && wholeNumber(answer) == nil && linesFollow:
			continue // the marker only starts the work
		case isLeadIn(reply[:at[0]], mark, rest) && conclusion.MatchString(rest) && !q.couldBeAnswer(answer):
			continue
		}
		answer, _, _ = strings.Cut(answer, "</answer>")
		if strings.TrimSpace(answer) != "" {
			return answer, true
		}
	}
	for _, at := range slices.Backward(mention.FindAllStringSubmatchIndex(reply, -1)) {
		answer = firstLine(reply[at[1]:])
		if at[2] < 0 && answer != "" && !remark.MatchString(answer) {
			return answer, true
		}
	}
	return q.closingLine(reply), false
}

// isLeadIn reports whether a marker may only introduce the work: it ends its line, or a sentence leads up to it.
func isLeadIn(before, mark, rest string) bool {
	line, _, _ := strings.Cut(rest, "\n")
	return strings.HasSuffix(mark, ":") && (markup.MatchString(line) || midSentence.MatchString(before[max(0, len(before)-60):]))
}

// couldBeAnswer tells an answer from the first line of the work.
func (q *question) couldBeAnswer(line string) bool {
	switch q.Kind {
	case choice:
		return q.letterIn(line) != ""
	case number:
		at := quantity.FindStringIndex(tidy(line))
		return at != nil && !strings.ContainsFunc(tidy(line)[:at[0]], unicode.IsLetter)
	}
	return len(strings.Fields(line)) <= len(strings.Fields(q.Answer))+2
}

// closingLine gives the last line, or the first where that alone names a choice. A list of the choices is no answer.
func (q *question) closingLine(reply string) string {
	var lines []string
	for line := range strings.Lines(reply) {
		line = strings.TrimSpace(line)
		if !markup.MatchString(line) {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return ""
	}
	last := len(lines) - 1
	switch {
	case q.Kind != choice || last == 0:
	case optionLine.MatchString(lines[last]) && optionLine.MatchString(lines[last-1]):
		return ""
	case q.letterIn(lines[last]) == "" && !slices.ContainsFunc(lines[1:], optionLine.MatchString):
		return lines[0]
	}
	return lines[last]
}

func firstLine(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !markup.MatchString(line) {
			return line
		}
	}
	return ""
}

func inBraces(text string) string {
	depth := 1
	for i, r := range text {
		if r == '{' {
			depth++
		}
		if r == '}' {
			depth--
			if depth == 0 {
				return text[:i]
			}
		}
	}
	return text
}
