package reply

import (
	"regexp"
	"strings"
)

var (
	// specialToken is one of a chat template's, which some servers leave in a reply, with the role that it may introduce.
	specialToken = regexp.MustCompile(`<[|｜](?:start|im_start|start_header_id)[|｜]>assistant|<[|｜][\w▁]{1,40}[|｜]>|<start_of_turn>model|<eos>|<pad>`)
	endOfTurn    = regexp.MustCompile(`<[|｜](?i:end|im_end|eot|eot_id|eom_id|endoftext|end.of.(?:text|sentence|turn_token)|return|user)[|｜]>|<end_of_turn>|<turn\|>|<eos>`)
	// usersTurn starts one that the model made up.
	usersTurn = regexp.MustCompile(`^(?:<(?:\|(?:start|im_start|start_header_id)\||\|turn|start_of_turn)>user|<[|｜][Uu]ser[|｜]>|\[INST\])`)
	// bareChannel is how a reply in gpt-oss's harmony format starts where a server has dropped its markers.
	bareChannel = regexp.MustCompile(`^(?:assistant)?(analysis[^ :.,]|final[\p{Lu}\pN{])`)
)

// withoutTokens also drops what follows the end of the model's turn, where it has gone on to play the user.
func withoutTokens(said string) string {
	if !strings.Contains(said, "<") {
		return strings.TrimSpace(said)
	}
	if !strings.Contains(said, "<s>") { // with which it strikes text out
		said = strings.ReplaceAll(said, "</s>", "<eos>")
	}
	for _, turn := range endOfTurn.Split(said, -1) {
		if turn = strings.TrimSpace(specialToken.ReplaceAllString(turn, "")); turn != "" {
			return turn
		}
	}
	return ""
}

// withChannels puts harmony's markers back.
func withChannels(text string) string {
	if start := strings.TrimSpace(text); start != "" && (start[0] == 'a' || start[0] == 'f') {
		if at := bareChannel.FindStringSubmatchIndex(start); at != nil {
			text = "<|channel|>" + start[at[2]:]
		}
	}
	return strings.ReplaceAll(text, "assistantfinal", "<|channel|>final")
}
