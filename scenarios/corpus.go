// Package scenarios reads the public negotiation corpora and episode files: [Import] gives their
// recorded dialogues as scored episodes, and [Load] gives their scenarios to be played again.
//
// A format is recognised from the content, never from the file's name. docs/corpora.md says what is
// kept of each.
package scenarios

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/textfile"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// A format is the layout of one corpus.
type format struct {
	title string
	// source names the corpus in imported episodes. It is empty if the format holds no dialogues.
	source    string
	recognise func(text []byte) bool
	// split finds the entries. If it aborts, its error starts with the line, as in "12: cause".
	split func(text []byte) []rawEntry
}

var formats = []format{
	{writtenTitle, "", scenarioHeader.Match, nil}, // read whole by [Set.addWritten], which knows the lines of its keys
	{"Deal or No Deal dialogues (train.txt, val.txt, test.txt)", "dond", isDondDialogues, splitDondDialogues},
	{"Deal or No Deal scenarios (selfplay.txt)", "", dondSelfPlay.Match, splitDondSelfPlay},
	{"CaSiNo dialogues (JSON)", "casino", firstHas("chat_logs", "participant_info"), splitJSON("", readCasino)},
	{"Craigslist Bargain dialogues (JSON)", "craigslist", firstHas("scenario.kbs", "scenario_uuid"), splitJSON("", readCraigslist)},
	{"Job Interview dialogues (JSON)", "job", firstHas("solutions.#", "users.0.utilities"), splitJSON("", readJob)},
	{"SocialReasoning-Bench marketplace or calendar tasks (YAML)", "", tasksHeader.Match, splitTasks},
	{"SocialReasoning-Bench marketplace results (JSON)", record.SourceSRBench, isResults, splitResults},
	{"Deal or No Deal dialogues from Hugging Face (JSONL)", "dond", firstHas("partner_input.count"), splitJSON("", readHubDond)},
	{"Craigslist Bargain dialogues from Hugging Face (JSONL)", "craigslist", firstHas("agent_info.Role"), splitJSON("", readHubCraigslist)},
}

// A rawEntry is an entry that has been found but not yet read. The readers of this package [abort] at the first fault.
type rawEntry struct {
	line int
	read func() entry
}

// An entry is one scenario of a corpus, with what was said and agreed if that is recorded.
type entry struct {
	game     gym.Game
	scenario gym.Scenario
	table    *bargain.Table // the scenario again, in a bargaining game
	// mirror is the same scenario with the seats swapped, in a corpus that tells each dialogue twice.
	mirror *bargain.Table
	// needsRules2 says why rules 1 cannot score the scenario, if they cannot.
	needsRules2 skipReason
	ignored     []string // the columns of a question that were not read
	dialogue
}

// putUnder makes the entry one of its game under some rules, or skips it if they cannot score it.
func (e *entry) putUnder(rules int) {
	skipIf(rules != 2 && e.needsRules2 != "", e.needsRules2)
	if game := games.Under(e.game, rules); game != e.game {
		e.game, e.scenario = game, abort.Must(game.Load(abort.Must(e.scenario.MarshalJSON())))
		e.table, _ = bargain.TableOf(e.scenario)
	}
}

func entryOf[P, S any](game *bargain.Game[P, S], scenario bargain.Scenario[P, S]) entry {
	table := abort.Must(game.Table(scenario))
	return entry{game: game, scenario: table, table: table}
}

// A skipReason names something that real corpora hold and the game cannot score. As an error it skips the
// entry, where any other error stops the reading. Its text follows "where".
type skipReason string

func (r skipReason) Error() string { return string(r) }

func skipIf(unscorable bool, reason skipReason) { abort.If(unscorable, "%w", reason) }

// A corpus is a file in a known format.
type corpus struct {
	format
	path string
	text []byte
}

// peekBytes is how much of a file shows whether it holds episodes, which are then streamed.
const peekBytes = 1 << 18

// readCorpus returns nil for a file of episodes, of which it reads only the start.
func readCorpus(path string, named columns) *corpus {
	file := abort.Must(textfile.Open(path))
	defer file.Close()
	reader := bufio.NewReaderSize(file, peekBytes)
	start, errStart := reader.Peek(peekBytes)
	if isEpisode(firstLine(start)) {
		return nil
	}
	text, err := textfile.ReadAll(reader)
	abort.If(errors.Is(err, textfile.ErrTooLarge), "%s %w", path, err)
	if !errors.Is(errStart, io.EOF) {
		err = cmp.Or(errStart, err)
	}
	abort.If(err != nil, "%s is damaged or cut short (%w): fetch it again", path, err)
	abort.If(issueHeader.Match(text), "%s defines a game, and holds no scenarios: give it to --games", path)
	var titles []string
	abort.If(bytes.HasPrefix(text, []byte("PAR1")), `%s is Parquet: save it as JSONL, as the method to_json of a Hugging Face dataset does`, path)
	for _, f := range slices.Concat(formats, named.formats()) {
		if f.recognise(text) {
			return &corpus{f, path, text}
		}
		titles = append(titles, f.title)
	}
	problem := "is in no format that the gym knows"
	if len(named) > 0 {
		problem = "lacks a column for the question or the answer, under the names given or the usual ones"
	}
	if len(bytes.TrimSpace(text)) == 0 {
		problem = "is empty"
	}
	abort.On(fmt.Errorf("%s %s. Give one of these, as its authors published it:\n  %s\n  the gym's own episodes (JSONL)",
		path, problem, strings.Join(titles, "\n  ")))
	return nil
}

// isEpisode asks for little, so that a damaged episode gets the record reader's more exact error.
func isEpisode(line []byte) bool {
	has := func(key string) bool { return gjson.GetBytes(line, key).Exists() }
	return startsWith(line, "{") && (has("seats") || has("version") && (has("game") || has("id")))
}

// each visits the entries in order, with their positions from 0. It skips those for which the reader or
// visit aborts with a [skipReason], and sums them up in one warning.
func (c *corpus) each(warn func(string), visit func(index int, e entry)) {
	var entries []rawEntry
	err := abort.Catch(func() { entries = c.split(c.text) })
	abort.If(err != nil, "%s:%w", c.path, err)
	abort.If(len(entries) == 0, "%s holds no entries: give a file with at least one", c.path)
	var reasons []skipReason // in order of first appearance
	skipped, indices := 0, map[skipReason][]int{}
	for i, raw := range entries {
		err := abort.Catch(func() { visit(i, raw.read()) })
		reason, skips := errors.AsType[skipReason](err)
		abort.If(err != nil && !skips, "%s:%d: entry %d: %w; correct or remove the entry", c.path, raw.line, i+1, err)
		if skips {
			if indices[reason] == nil {
				reasons = append(reasons, reason)
			}
			indices[reason] = append(indices[reason], i)
			skipped++
		}
	}
	var parts []string
	for _, reason := range reasons {
		count, first := len(indices[reason]), indices[reason][0]
		parts = append(parts, fmt.Sprintf("%d where %s (first at entry %d, line %d)", count, reason, first+1, entries[first].line))
	}
	summary := strings.Join(parts, "; ")
	abort.If(skipped == len(entries), "%s holds no entry that the game can score: %s", c.path, summary)
	if skipped > 0 && warn != nil {
		warn(fmt.Sprintf("%s: skipped %d of %d entries, which the game cannot score: %s", c.path, skipped, len(entries), summary))
	}
}
