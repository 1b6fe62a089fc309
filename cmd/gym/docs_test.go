package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

var codeBlock = regexp.MustCompile("(?s)```(sh|toml)\n(.*?)```")

// useOf returns the commands that try a TOML file of the docs.
func useOf(text, name string) string {
	if strings.HasPrefix(text, "[[mandate]]") { // an addition to the game that the page has copied
		return "exec sh -c 'cat " + name + " >> lease.toml'\n"
	}
	for table, command := range map[string]string{"[[stage]]": "train --dry-run", "[[issue]]": "games", "[[scenario]]": "run --out - --scenarios"} {
		if strings.Contains(text, table) {
			return "gym " + command + " " + name + "\n"
		}
	}
	if regexp.MustCompile(`"command"|"conductor"|provider = "social"`).MatchString(text) { // which the page goes on to play
		return "cp " + name + " gym.toml\ngym agents\n"
	}
	return "gym agents --config " + name + "\n"
}

// TestTheCommandsInTheDocsWork runs each page's gym commands in order, with the test server for a model,
// and reads its gym.toml and its recipes. Commands on corpora or with Python are left to the tests that have those.
func TestTheCommandsInTheDocsWork(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	params := scriptParams(t)
	params.Dir = t.TempDir()
	needsMore := regexp.MustCompile(`\.(json|txt|yaml)\b|\$|hf:|gym merge|gym serve`)
	episodes := regexp.MustCompile(`-n \d+`)
	recipe := regexp.MustCompile(`gym train \S+`)
	commands := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		var script, files strings.Builder
		files.WriteString("-- walk.txt --\nwalk\n")
		for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
			if block[1] == "toml" {
				name := fmt.Sprintf("file%d.toml", files.Len())
				script.WriteString(useOf(block[2], name))
				files.WriteString("-- " + name + " --\n" + block[2])
				continue
			}
			if needsMore.MatchString(strings.ReplaceAll(block[2], "$CLONE", "")) {
				continue
			}
			for line := range strings.Lines(block[2]) {
				if strings.HasPrefix(line, "cp ") {
					script.WriteString(line)
				}
				if strings.HasPrefix(line, "gym play") {
					script.WriteString("stdin walk.txt\n")
				}
				// A shipped recipe takes minutes, so a short one with the same stages stands in for it.
				isExample := strings.Contains(block[2], "$CLONE/examples/hasty.toml") // whose recipes take seconds
				if strings.HasPrefix(line, "gym train") && !strings.Contains(line, "--dry-run") && !isExample {
					line = recipe.ReplaceAllString(line, "gym train $$TESTDATA/brief.toml")
				}
				line, _, _ = strings.Cut(strings.TrimSpace(line), " > ")
				if options, ok := strings.CutPrefix(line, "gym audit"); ok { // a whole search takes minutes too
					options, _, _ = strings.Cut(options, "#")
					line = "gym audit" + options + " -n 2 --search 2 --candidates 2"
				}
				if strings.HasPrefix(line, "gym eval --agent") { // and so does the whole benchmark with a model
					line += " -n 2"
				}
				if line += "\n"; strings.HasPrefix(line, "gym ") {
					// Fewer episodes than a page asks for: what is tested is that its commands work.
					script.WriteString(strings.ReplaceAll(episodes.ReplaceAllString(line, "-n 2"), "examples/", "$EXAMPLES/"))
					commands++
				}
			}
		}
		require.NoError(t, os.WriteFile(filepath.Join(params.Dir, filepath.Base(page)+".txtar"), []byte(script.String()+files.String()), 0o600))
	}
	require.Greater(t, commands, 10)
	testscript.Run(t, params)
}
