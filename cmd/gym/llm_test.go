//go:build unix && long

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
	"github.com/socialrl-gym/socialrl/internal/testing/pythontest"
)

// logged lists one of the learner's figures over a stage's steps.
func logged(run runfolder.Contents, stage, name string) (values []float64) {
	for _, metric := range run.Metrics[0] {
		if value, ok := metric.Learner[name]; ok && metric.Stage == stage {
			values = append(values, value)
		}
	}
	return values
}

func TestALanguageModelGoesThroughEveryMethod(t *testing.T) {
	t.Parallel()
	dir, env := t.TempDir(), pythontest.Env(t)
	recipe, err := filepath.Abs("testdata/llm.toml")
	require.NoError(t, err)
	mustGym(t, dir, env, "train", recipe, "--out", "run")
	run, err := runfolder.Read(filepath.Join(dir, "run"))
	require.NoError(t, err)

	loss := logged(run, "sft/marketplace", "loss")
	assert.Less(t, loss[len(loss)-1], logged(run, "early", "loss")[0]/2, "against that of the first step of all")
	for stage, steps := range map[string]int{"ppo": 2, "grpo": 2, "cascade": 4} {
		drift := logged(run, stage, "step_kl") // one minibatch a step, so the ratio must be 1
		require.Len(t, drift, steps, stage)
		assert.Less(t, slices.Max(drift), 1e-6, stage)
		assert.Positive(t, slices.Max(logged(run, stage, "grad_norm")), stage)
	}
	kl := logged(run, "distill", "teacher_kl")
	assert.Less(t, kl[len(kl)-1], 0.8*kl[0])

	// The checkpoint plays as it was judged, as itself and merged, and leaves exact ids in the record.
	sft := run.Summary.Stages[2]
	require.Equal(t, "sft/marketplace", sft.Name)
	mustGym(t, dir, env, "merge", sft.Checkpoint, "--out", "merged", "--dtype", "float32")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "gym.toml"), []byte("[agents.merged]\nprovider = 'hf'\nmodel = 'merged'\ntoken_ids = true\n"), 0o600))
	mustGym(t, dir, env, "tournament", "--agents", sft.Checkpoint+",merged", "--opponents", "conceder,pushover", "--games", "marketplace",
		"--max-turns", "4", "-n", "12", "--out", "t.jsonl")
	report, err := gymCommand(dir, env, "report", "--json", "t.jsonl").Output()
	require.NoError(t, err)
	utilities := gjson.GetBytes(report, `standings.#(game=="marketplace")#.utility`).Array()
	require.Len(t, utilities, 2)
	require.Positive(t, sft.After["marketplace"])
	for _, utility := range utilities {
		assert.InDelta(t, sft.After["marketplace"], utility.Num, 1e-4)
	}
	lines := linesOf(t, filepath.Join(dir, "t.jsonl"))
	merged := lines[slices.IndexFunc(lines, func(line string) bool { return gjson.Get(line, "seats.0.agent").Str == "merged" })]
	reply := gjson.Get(merged, "seats.0.conversation.2")
	assert.Positive(t, reply.Get("token_ids.#").Int())
	assert.Equal(t, reply.Get("token_ids.#").Int(), reply.Get("logprobs.#").Int())
	assert.True(t, reply.Get("policy_version").Exists())
}

func TestALanguageModelOfFormatVersion1PlaysAndTrainsOn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "old"), os.DirFS("testdata/v1/language-model")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "onward.toml"), []byte(`games = "marketplace"
opponents = "conceder"
max_turns = 4
evaluation = { val = 2, test = 4 }
learner = { kind = "hf", model = "old", max_tokens = 48, machine = { device = "cpu" } }
[[stage]]
kind = "ppo"
steps = 1
episodes = 4
`), 0o600))
	mustGym(t, dir, pythontest.Env(t), "train", "onward.toml", "--out", "run")
	run, err := runfolder.Read(filepath.Join(dir, "run"))
	require.NoError(t, err)
	assert.InDelta(t, 0.151, run.Summary.Stages[0].Before["marketplace"], 0.001, "what it scored when it was saved")
}

func TestALanguageModelThatWasStoppedWithItsOptimiserResumes(t *testing.T) {
	t.Parallel()
	dir, env := t.TempDir(), pythontest.Env(t)
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1-additions")))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "language-model"), os.DirFS("testdata/v1/language-model")))
	server := modeltest.Start(t, modeltest.Haggle)
	mustGym(t, dir, append(env, "OPENAI_BASE_URL="+server.URL+"/v1"), "train", "muon.toml", "--out", "muon", "--resume")
	run, err := runfolder.Read(filepath.Join(dir, "muon"))
	require.NoError(t, err)
	assert.Equal(t, 8*4, run.Summary.Stages[0].Runs[0].Episodes)
	assert.True(t, run.Summary.Complete)
}

// smallest is a recipe that takes a few seconds beyond starting Python. machine goes under [learner.machine].
func smallest(t *testing.T, dir, name, machine, stages string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, `games = "marketplace"
max_turns = 4
evaluation = { val = 2, test = 2 }
reward = { invalid = 1 }
[learner]
kind = "hf"
model = "scratch"
layers = 1
width = 32
max_tokens = 4
learning_rate = 0.003
minibatch = 5
[learner.machine]
device = "cpu"
%s
%s`, machine, stages), 0o600))
	return name
}

const (
	teach     = "[[stage]]\nkind = 'sft'\nteacher = 'conceder'\nsteps = %d\nepisodes = 11\nsave_every = 1\n"
	reinforce = "[[stage]]\nkind = 'ppo'\nsteps = 3\nepisodes = 6\n"
)

func TestALanguageModelTakesGRPOStepsAtTheSupportDesk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stages := fmt.Sprintf(strings.Replace(teach, "conceder", "oracle", 1), 1) + "games = 'support'\n" +
		"[[stage]]\nkind = 'grpo'\ngames = 'support'\nsteps = 1\nepisodes = 16\ngroup = 16\n"
	mustGym(t, dir, pythontest.Env(t), "train", smallest(t, dir, "desk.toml", "", stages), "--out", "run")
	run, err := runfolder.Read(filepath.Join(dir, "run"))
	require.NoError(t, err)
	assert.Positive(t, logged(run, "grpo", "trained_tokens")[0])
}

// distance gives the largest difference between two checkpoints' weights.
func distance(t *testing.T, dir, a, b string) float64 {
	t.Helper()
	cmd := exec.Command(os.Getenv("GYM_PYTHON"), "-c", `import sys
from safetensors.numpy import load_file
a, b = (load_file(folder + "/model.safetensors") for folder in sys.argv[1:])
print(max(abs(a[name] - b[name]).max() for name in a))`, a, b)
	cmd.Dir = dir
	output, err := cmd.Output()
	require.NoError(t, err)
	largest, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	require.NoError(t, err)
	return largest
}

func TestTwoProcessesMakeTheSameUpdateAsOne(t *testing.T) {
	t.Parallel()
	dir, env, stages := t.TempDir(), pythontest.Env(t), fmt.Sprintf(teach, 2)+reinforce
	mustGym(t, dir, env, "train", smallest(t, dir, "one.toml", "", stages), "--out", "one")
	mustGym(t, dir, env, "train", smallest(t, dir, "two.toml", "processes = 2", stages), "--out", "two")
	requireProcesses(t, filepath.Join(dir, "two"), 2)
	for stage, from := range map[string]string{"sft": "start", "ppo": "sft"} {
		assert.Greater(t, distance(t, dir, "one/checkpoints/"+stage, "one/checkpoints/"+from), 5e-3, stage)
		assert.Less(t, distance(t, dir, "one/checkpoints/"+stage, "two/checkpoints/"+stage), 5e-5, stage)
	}
	assert.Empty(t, learnersIn(t, dir))
}

// requireProcesses checks that a run's processes were one learner, and not each a learner of its own.
func requireProcesses(t *testing.T, root string, want float64) {
	t.Helper()
	run, err := runfolder.Read(root)
	require.NoError(t, err)
	require.Contains(t, logged(run, "sft", "processes"), want)
}

// learnersIn lists the services that are running in a test's folder.
func learnersIn(t *testing.T, dir string) (pids []int) {
	t.Helper()
	entries, err := os.ReadDir("/proc")
	if err != nil {
		t.Skip("this test finds processes through /proc")
	}
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if cwd, _ := os.Readlink(filepath.Join("/proc", entry.Name(), "cwd")); cwd != dir || pid == 0 {
			continue
		}
		if command, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline")); bytes.Contains(command, []byte("socialrl.learner")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestEitherSideCanDieAndTheRunResumes(t *testing.T) {
	t.Parallel()
	dir, env, stages := t.TempDir(), pythontest.Env(t), fmt.Sprintf(teach, 40)
	recipe := smallest(t, dir, "one.toml", "", stages)
	mustGym(t, dir, env, "train", recipe, "--out", "whole")

	var stderr bytes.Buffer
	startUntil := func(recipe string, step int) *exec.Cmd {
		cmd := gymCommand(dir, env, "train", recipe, "--out", "run", "--resume")
		cmd.Stderr = &stderr
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool {
			state, _ := runfolder.ReadState(filepath.Join(dir, "run"))
			return state.Legs["sft"] != nil && state.Legs["sft"].Step >= step
		}, 5*time.Minute, 5*time.Millisecond)
		return cmd
	}
	cmd := startUntil(recipe, 3)
	require.NoError(t, syscall.Kill(learnersIn(t, dir)[0], syscall.SIGKILL))
	require.EqualError(t, cmd.Wait(), "exit status 1")
	assert.Regexp(t, `(?s)the learner died \(signal: killed.*last good checkpoint is .*sft.step-.*--resume`, stderr.String())

	// The machine may change on a resume, and a gym that is killed takes all its processes with it.
	cmd = startUntil(smallest(t, dir, "two.toml", "processes = 2", stages), 20)
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	require.Eventually(t, func() bool { return learnersIn(t, dir) == nil }, time.Minute, 50*time.Millisecond)

	mustGym(t, dir, env, "train", recipe, "--out", "run", "--resume")
	requireProcesses(t, filepath.Join(dir, "run"), 2)
	assert.Less(t, distance(t, dir, "whole/checkpoints/sft", "run/checkpoints/sft"), 1e-4)
}

// TestALearnerOnTwoMachinesIsReachedByURL launches twice, as two machines would.
func TestALearnerOnTwoMachinesIsReachedByURL(t *testing.T) {
	t.Parallel()
	dir, env := t.TempDir(), append(pythontest.Env(t), "SOCIALRL_TOKEN=a-secret-for-this-test")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, listener.Close())
	var announcements *bufio.Reader
	for _, rank := range []string{"1", "0"} {
		cmd := exec.Command(os.Getenv("GYM_PYTHON"), "-m", "accelerate.commands.launch", "--multi_gpu", "--num_machines", "2", "--num_processes", "2",
			"--machine_rank", rank, "--main_process_ip", "127.0.0.1", "--main_process_port", port, "-m", "socialrl.learner", "--until-eof")
		cmd.Env = append(slices.Clip(env), "ACCELERATE_USE_CPU=true", "HOME="+dir)
		stdin, err := cmd.StdinPipe()
		require.NoError(t, err)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		announcements = bufio.NewReader(stdout)
		defer stdin.Close() // both before either is waited for, since each launcher waits for the other
		t.Cleanup(func() { _ = cmd.Wait() })
	}
	var address string
	for found := false; !found; {
		line, err := announcements.ReadString('\n')
		require.NoError(t, err)
		_, address, found = strings.Cut(strings.TrimSpace(line), "listening at ")
	}
	recipe := smallest(t, dir, "far.toml", "url = "+strconv.Quote(address), fmt.Sprintf(teach, 1)+reinforce)

	output, err := gymCommand(dir, []string{"SOCIALRL_TOKEN=another"}, "train", recipe, "--out", "run").CombinedOutput()
	assert.EqualError(t, err, "exit status 2")
	assert.Contains(t, string(output), "the token is not the learner's")
	mustGym(t, dir, env[len(env)-1:], "train", recipe, "--out", "run") // with no Python of its own
	requireProcesses(t, filepath.Join(dir, "run"), 2)
	assert.Positive(t, distance(t, dir, "run/checkpoints/ppo", "run/checkpoints/sft"))
}
