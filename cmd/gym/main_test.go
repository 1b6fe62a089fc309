package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

// TestMain puts this binary on the PATH as gym.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gym": main}) }

// gymCommand runs gym in a folder, with nothing of the developer's environment that could name a server.
func gymCommand(dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command("gym", args...)
	cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GORACE=" + os.Getenv("GORACE")}, env...)
	return cmd
}

func mustGym(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	output, err := gymCommand(dir, env, args...).CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

// scriptParams gives scripts a model server, and two commands: "exits N ARGS..." runs gym and checks its
// exit status, and "lines N FILE" counts a file's lines.
func scriptParams(t *testing.T) testscript.Params {
	t.Helper()
	examples, err := filepath.Abs("../../examples")
	require.NoError(t, err)
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	var flaky atomic.Int64
	server := modeltest.StartRaw(t, func(c modeltest.Call) {
		switch model := c.Body.Get("model").Str; {
		case model == "absent":
			c.Send(404, `{"error":"model 'absent' not found"}`)
		case c.Number >= 0 && (model == "down" || model == "flaky" && flaky.Add(1)%10 != 0):
			c.Header().Set("Retry-After-Ms", "1")
			c.Send(503, "overloaded")
		case model == "rude":
			c.Say(`{"action":"walk_away","message":"\u001b[2Jbye"}`)
		case model == "yes":
			c.Say(`{"answer": true}`)
		case model == "thinker":
			c.Think("MUSING apart", `<think>MUSING in tags</think>{"action":"walk_away","message":"Goodbye."}`)
		default:
			modeltest.Haggle(c)
		}
	})
	return testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			env.Setenv("CLONE", filepath.Dir(examples))
			env.Setenv("GAMES", filepath.Join(examples, "../scenarios/examples"))
			env.Setenv("TESTDATA", testdata)
			env.Setenv("OLLAMA_HOST", server.URL)
			env.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("gym", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
			},
			"lines": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(strings.Count(ts.ReadFile(args[1]), "\n")); got != args[0] {
					ts.Fatalf("%s has %s lines, want %s", args[1], got, args[0])
				}
			},
		},
	}
}

func TestScripts(t *testing.T) {
	t.Parallel()
	params := scriptParams(t)
	params.Dir = "testdata/script"
	testscript.Run(t, params)
}

func briefRecipe(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("testdata/brief.toml")
	require.NoError(t, err)
	return path
}
