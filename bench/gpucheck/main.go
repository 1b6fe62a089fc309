// Command gpucheck builds the paper's architectures with random weights, takes a step of each method, and prints tokens a
// second and peak memory beside the estimate. `make gpu-check` runs it, and docs/llm.md explains it.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/train/learner/hf"
)

// withCritic is PPO with a critic that is a model of its own.
const withCritic = "ppo-critic"

var (
	allWeights = []string{"lora", "full"}
	allMethods = []string{hf.Sampling, "sft", "ppo", withCritic, "grpo", "distill"}
)

type check struct {
	model, critic, device, weights, methods string
	tokens, minibatches, processes          int
	checkpointing, bfloat16                 bool
}

func main() {
	var c check
	flag.StringVar(&c.model, "model", "Qwen/Qwen3-4B-Instruct-2507", "the architecture: a shipped recipe's model, or a folder with a config.json")
	flag.StringVar(&c.critic, "critic", "Qwen/Qwen3-1.7B", "the same, for "+withCritic)
	flag.StringVar(&c.device, "device", "cuda", "or cpu")
	flag.StringVar(&c.weights, "weights", strings.Join(allWeights, ","), "what is trained")
	flag.StringVar(&c.methods, "methods", strings.Join(allMethods, ","), "the steps to take")
	flag.IntVar(&c.tokens, "tokens", 16384, "of an episode; the default is the longest that twenty moves allow")
	flag.IntVar(&c.minibatches, "minibatches", 2, "in a step, each of one episode for a process")
	flag.IntVar(&c.processes, "processes", 1, "a GPU each")
	flag.BoolVar(&c.checkpointing, "checkpointing", true, "gradient checkpointing")
	flag.BoolVar(&c.bfloat16, "bfloat16", false, "have a CPU hold its numbers in bfloat16, as a GPU does")
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := c.run(ctx, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// run goes on after a step that fails, so that one sitting at a GPU shows every fault.
func (c check) run(ctx context.Context, out io.Writer) (err error) {
	defer abort.To(&err)
	weights, methods := chosen("weights", c.weights, allWeights), chosen("method", c.methods, allMethods)
	abort.If(c.tokens < 64 || c.minibatches < 2, "-tokens must be at least 64, and -minibatches at least 2: a lone episode has no advantage")
	if _, err := exec.LookPath("nvidia-smi"); err != nil && c.device == "cuda" {
		return errors.New(`this machine has no NVIDIA GPU. Fix: for a small trial on the CPU, ` +
			`give -device cpu -model HuggingFaceTB/SmolLM2-135M-Instruct -methods ppo -tokens 512`)
	}
	if c.bfloat16 {
		abort.On(os.Setenv("SOCIALRL_CPU_BFLOAT16", "1"))
	}
	dir := abort.Must(os.MkdirTemp("", "gpu-check"))
	defer os.RemoveAll(dir)
	policy, critic := filepath.Join(dir, "policy"), filepath.Join(dir, "critic")
	log.Println("building", c.model, "with random weights")
	abort.On(hf.RandomModel(ctx, c.model, policy))
	if slices.Contains(methods, withCritic) {
		abort.On(hf.RandomModel(ctx, c.critic, critic))
	}

	var (
		rows     [][]string
		failures []error
		last     hf.TrialResult
	)
	for _, trained := range weights {
		for _, method := range methods {
			result, err := c.trial(trained, method, policy, critic).Run(ctx, dir)
			abort.On(ctx.Err())
			if err != nil {
				failures = append(failures, fmt.Errorf("%s, %s: %w", trained, method, err))
			}
			rows = append(rows, append([]string{trained, method}, cells(result, err)...))
			log.Println(strings.Join(rows[len(rows)-1], "  "))
			last = cmp.Or(result, last)
		}
	}
	fmt.Fprintf(out, "%s, episodes of %d tokens, on %d x %s with %.1f GB\n\n", c.model, c.tokens, c.processes, cmp.Or(last.Device, "CPU"), last.Memory/1e9)
	fmt.Fprint(out, display.Table([]string{"weights", "method", "tokens/s", "grad norm", "peak GB", "estimate GB", "error"}, rows, 2))
	return errors.Join(failures...)
}

func chosen(kind, list string, valid []string) (all []string) {
	for name := range strings.SplitSeq(list, ",") {
		all = append(all, abort.Must(names.Match(kind, name, valid)))
	}
	return all
}

func (c check) trial(trained, method, policy, critic string) hf.Trial {
	t := hf.Trial{
		Learner: curricula.Settings{"model": policy}, Method: method, Tokens: c.tokens, Minibatches: c.minibatches,
		Machine: curricula.Settings{
			"device": c.device, "processes": int64(c.processes), "gradient_checkpointing": c.checkpointing, "sample_batch": int64(4),
		},
	}
	if trained == "lora" {
		t.Learner["lora_rank"] = int64(32)
	}
	if method == withCritic {
		t.Method, t.Learner["critic"] = "ppo", critic
	}
	return t
}

func cells(r hf.TrialResult, err error) []string {
	gigabytes := func(bytes float64) string { return fmt.Sprintf("%.2f", bytes/1e9) }
	row := []string{report.Missing, report.Missing, report.Missing, gigabytes(r.Estimate), "does not fit"}
	switch {
	case err != nil:
		row[4] = "failed"
	case r.Measured:
		row[0], row[2], row[4] = fmt.Sprintf("%.1f", r.TokensPerSecond), gigabytes(r.Peak), fmt.Sprintf("%+.0f%%", 100*(r.Estimate/r.Peak-1))
	}
	if r.GradNorm > 0 {
		row[1] = fmt.Sprintf("%.2g", r.GradNorm)
	}
	if r.OutOfMemory {
		row[4] += ", ran out"
	}
	return row
}
