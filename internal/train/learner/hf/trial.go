package hf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"gonum.org/v1/gonum/floats"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/agent/pyservice"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
)

// Sampling stands for the service's own sampler among the methods of a [Trial].
const Sampling = "sample"

// trialReplyTokens is the length of a reply in a trial of sampling.
const trialReplyTokens = 32

// A Trial is one step of the real service on made-up episodes, in processes of its own, for `make gpu-check`.
type Trial struct {
	// Learner and Machine are a recipe's tables. The models must be from [RandomModel].
	Learner, Machine curricula.Settings
	Method           string
	// Tokens is the length of an episode, of which the policy wrote the second half.
	Tokens int
	// Minibatches is the number in the step, each of one episode for a process. Only after the first has Adam any state.
	Minibatches int
}

// A TrialResult has memory in bytes for one process. If the estimate did not fit the device, nothing was measured.
type TrialResult struct {
	Device                          string
	Memory, Estimate                float64
	Measured                        bool
	Peak, TokensPerSecond, GradNorm float64
	OutOfMemory                     bool // and the step went on in smaller passes
}

// RandomModel makes a folder with random weights, in the architecture of a shipped recipe's model or of one in a folder.
func RandomModel(ctx context.Context, name, dir string) (err error) {
	defer abort.To(&err)
	config := configOf(name)
	_, known := parseShape(config)
	abort.If(!known, "%s is neither a model of a shipped recipe nor a folder with the config.json of a dense transformer", name)
	abort.On(os.MkdirAll(dir, 0o777))
	abort.On(os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o666))
	python := abort.Must(pyservice.Python(ctx))
	output, err := exec.CommandContext(ctx, python, "-m", "socialrl.learner.random_model", dir).CombinedOutput()
	abort.If(err != nil, "building %s failed (%v):\n%s", name, err, output)
	return nil
}

// Run measures the trial. dir is for its files.
func (t Trial) Run(ctx context.Context, dir string) (r TrialResult, err error) {
	defer abort.To(&err)
	s := abort.Must(read(curricula.Setup{Settings: t.Learner, Machine: t.Machine}, nil, ""))
	s.Minibatch, s.machine.BatchTokens = s.machine.Processes, t.Tokens
	service := abort.Must(pyservice.Start(ctx, pyservice.Launch{Processes: s.machine.Processes, OnCPU: s.machine.Device == "cpu"}))
	defer service.Close()
	command := func(name string, body pyservice.Object) gjson.Result {
		return abort.Must(service.Command(ctx, name, body))
	}
	describe := func() gjson.Result {
		return command("describe", pyservice.Object{"device": s.machine.Device, "processes": 1, "models": []string{}})
	}
	described := describe()
	w := t.workload(s, deviceIn(described))
	r = TrialResult{Device: described.Get("gpu").Str, Memory: w.device.memory, Estimate: w.peak()}
	if r.Estimate > usableShare*r.Memory {
		return r, nil
	}

	command("open", pyservice.Object{"settings": s.wire(), "train": true})
	teacher := s.Model
	if t.Method == string(curricula.Distill) && s.LoRARank > 0 { // whose teachers are adapters
		teacher = abort.Must(os.MkdirTemp(dir, "teacher"))
		command("save", pyservice.Object{"folder": teacher})
	}
	began, tokens := time.Now(), 0.0
	if t.Method == Sampling {
		tokens = abort.Must(t.sample(ctx, service, s.machine.SampleBatch*s.machine.Processes))
	} else {
		metrics := command("update", pyservice.Object{
			"method": t.Method, "samples": t.samples(s, w.policy, teacher), "settings": s.wire(), "step": 1, "steps": 1, "seed": 0,
		}).Get("figures")
		abort.If(metrics.Get("grad_norm").Type != gjson.Number, "the gradient is not finite")
		tokens, r.GradNorm, r.OutOfMemory = metrics.Get("all_tokens").Num, metrics.Get("grad_norm").Num, metrics.Get("out_of_memory").Exists()
	}
	r.Measured, r.TokensPerSecond = true, tokens/time.Since(began).Seconds()
	r.Peak = describe().Get("peak_memory").Num
	return r, nil
}

func (t Trial) workload(s settings, device device) workload {
	w := workload{settings: s, device: device}
	w.policy, w.critic, _ = s.shapes(configOf(s.Model), configOf(s.Critic)) // RandomModel has checked them
	if t.Method == Sampling {
		w.cached = float64(s.machine.SampleBatch * t.Tokens)
		return w
	}
	w.longest, w.trained = float64(t.Tokens), float64(t.Tokens)/2
	if t.Method == string(curricula.Distill) {
		w.checkpoints = 1
	}
	return w
}

// samples are random tokens, to each of which a random model gives about the same chance. In text a byte is a token.
func (t Trial) samples(s settings, policy shape, teacher string) []sample {
	rng, half := rand.New(rand.NewPCG(0, 0)), t.Tokens/2
	ids := func() (ids []int) {
		for range half {
			ids = append(ids, rng.IntN(int(policy.vocabulary)))
		}
		return ids
	}
	samples := make([]sample, t.Minibatches*s.Minibatch)
	for i := range samples {
		samples[i] = sample{Reward: float64(1 - i%2), Advantage: float64(1 - i%2*2), Teacher: teacher}
		text := strings.Repeat("ab", half/2)
		samples[i].Segments = []gym.Segment{{Role: "user", Content: text}, {Role: "assistant", Content: text}}
		samples[i].Sequences = []llm.Sequence{{
			PromptIDs: ids(), ResponseIDs: ids(), Mask: slices.Repeat([]int{1}, half),
			LogProbs: slices.Repeat([]float64{-math.Log(policy.vocabulary)}, half),
		}}
	}
	return samples
}

// sample asks for replies at once, each at the end of an episode, and returns how many tokens were written.
func (t Trial) sample(ctx context.Context, service *pyservice.Service, replies int) (float64, error) {
	var wg sync.WaitGroup
	written, errs := make([]float64, replies), make([]error, replies)
	for i := range replies {
		wg.Go(func() {
			prompt := fmt.Sprintf("%0*d", max(1, t.Tokens-trialReplyTokens), i)
			answer, err := pyservice.Send(ctx, service.ChatURL().JoinPath("chat", "completions"), service.Token, pyservice.Object{
				"model": pyservice.Current, "messages": []gym.Segment{{Role: "user", Content: prompt}}, "max_tokens": trialReplyTokens, "seed": i,
			})
			written[i], errs[i] = answer.Get("usage.completion_tokens").Num, err
		})
	}
	wg.Wait()
	return floats.Sum(written), errors.Join(errs...)
}
