package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/testing/pythontest"
)

var (
	codeBlock = regexp.MustCompile("(?s)```(sh|toml|python)\n(.*?)```")
	// fileHeader is the first line of a block that the reader is to save, or to add to a file.
	fileHeader = regexp.MustCompile(`^# (Add to )?([\w.]+\.(?:toml|py))\n`)
)

// docPages has each page's text by its path.
func docPages(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/guides/*.md"} {
		paths, err := filepath.Glob("../../" + pattern)
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			pages[path] = string(text)
		}
	}
	return pages
}

// useOf returns the commands that try a block of the docs, which is in the file of that name.
func useOf(text, name string) string {
	if header := fileHeader.FindStringSubmatch(text); header != nil {
		if header[1] != "" {
			return fmt.Sprintf("exec sh -c 'cat %s >> %s'\n", name, header[2])
		}
		return fmt.Sprintf("cp %s %s\n", name, header[2])
	}
	switch {
	case strings.Contains(text, "[[stage]]"):
		return "gym train --dry-run " + name + "\n"
	case strings.Contains(text, "[[scenario]]"):
		return "gym run --out - --scenarios " + name + "\n"
	case regexp.MustCompile(`"command"|"conductor"|provider = "social"`).MatchString(text): // which the page goes on to play
		return "cp " + name + " gym.toml\ngym agents\n"
	}
	return "gym agents --config " + name + "\n"
}

// shortcuts cut what takes minutes. A shipped recipe gives way to a short one with the same stages.
var shortcuts = [][2]string{
	{` +#.*`, ""},
	{`-n \d+`, "-n 2"},
	{`^gym train (social|quick) (.*--out)`, "gym train $$TESTDATA/brief.toml $2"},
	{`(.*) > (.*)`, "$1\ncp stdout $2"},
	{`^gym train mine.toml --out`, "exec sh -c 'cp $$TESTDATA/social-smol-in-brief.toml brief.toml; tail -n 8 mine.toml >> brief.toml'\ngym train brief.toml --out"},
	{`^gym audit.*`, "$0 -n 2 --search 2 --candidates 2"},
	{`^gym eval --agent (ollama|policy).*`, "$0 -n 2"},
	{`^gym play.*`, "stdin walk.txt\n$0"},
	{` examples/`, " $$EXAMPLES/"},
}

// scriptOf gives a page as a test script. Commands on corpora or with servers are left to the tests that have those.
func scriptOf(page string) string {
	needsMore := regexp.MustCompile(`\.json\b|\$[^C]|gym merge|gym serve`)
	var script, files strings.Builder
	files.WriteString("-- walk.txt --\nwalk\n")
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		language, text := block[1], block[2]
		if language == "toml" || fileHeader.MatchString(text) {
			name := fmt.Sprintf("file%d.toml", files.Len())
			script.WriteString(useOf(text, name))
			files.WriteString("-- " + name + " --\n" + text)
			continue
		}
		for line := range strings.SplitSeq(text, "\n") {
			if language != "sh" || needsMore.MatchString(text) || !strings.HasPrefix(line, "gym ") && !strings.HasPrefix(line, "cp ") {
				continue
			}
			for _, shortcut := range shortcuts {
				line = regexp.MustCompile(shortcut[0]).ReplaceAllString(line, shortcut[1])
			}
			script.WriteString(line + "\n")
		}
	}
	return script.String() + files.String()
}

// TestTheCommandsInTheDocsWork follows each page from an empty folder, with the test server for a model.
func TestTheCommandsInTheDocsWork(t *testing.T) {
	t.Parallel()
	commands := 0
	for path, page := range docPages(t) {
		script := scriptOf(page)
		commands += strings.Count(script, "\ngym ")
		t.Run(filepath.Base(path), func(t *testing.T) {
			params := scriptParams(t)
			if strings.Contains(script, "hf:") {
				setup, python := params.Setup, pythontest.Env(t)
				params.Setup = func(env *testscript.Env) error {
					env.Vars = append(env.Vars, python...)
					return setup(env)
				}
			}
			params.Dir = t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(params.Dir, "page.txtar"), []byte(script), 0o600))
			testscript.Run(t, params)
		})
	}
	require.Greater(t, commands, 50)
}

func TestTheLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := docPages(t)
	link, heading, punctuation := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for path, page := range pages {
		for _, found := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			_, err := os.Stat(target)
			require.NoError(t, err, path)
			isAnchor := func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == found[2]
			}
			assert.True(t, found[2] == "" || slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), isAnchor), "%s: %s", path, found[0])
		}
	}
}
