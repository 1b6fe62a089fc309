// Package hf trains a Hugging Face language model, through the Python package's service.
package hf

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/agent/pyservice"
	"github.com/socialrl-gym/socialrl/internal/train/learner"
)

// scratch stands for a model that is made anew from the gym's own text.
const scratch = "scratch"

// settings are the keys of [learner]. docs/llm.md explains them.
type settings struct {
	Model       string   `json:"model" run:"only"`
	LoRARank    int      `json:"lora_rank" range:"0,1024" run:"only"`
	LoRAAlpha   float64  `json:"lora_alpha" range:"0," run:"only"`
	LoRALayers  int      `json:"lora_layers" range:"0," run:"only"`
	LoRATargets []string `json:"lora_targets" run:"only"`
	Critic      string   `json:"critic" run:"only"`
	Optimizer   string   `json:"optimizer" choose:"adam,muon" run:"only"`
	Layers      int      `json:"layers" range:"1,64" run:"only"`
	Width       int      `json:"width" range:"32,4096" run:"only"`
	Vocabulary  int      `json:"vocabulary" range:"400,100000" run:"only"`

	Temperature float64 `json:"temperature" range:"0.05,10" run:"only"`
	MaxTokens   int     `json:"max_tokens" range:"1," run:"only"`
	Brief       string  `json:"brief" run:"only"` // the text of a template

	LearningRate  float64 `json:"learning_rate" range:"0,"`
	CriticRate    float64 `json:"critic_rate" range:"0," for:"ppo"`
	Schedule      string  `json:"schedule" choose:"constant,linear,cosine"`
	WarmupSteps   int     `json:"warmup_steps" range:"0,"`
	Epochs        int     `json:"epochs" range:"1,1000"`
	Minibatch     int     `json:"minibatch" range:"1,"`
	MaxGradNorm   float64 `json:"max_grad_norm" range:"1e-9,"`
	ClipLow       float64 `json:"clip_low" range:"0,1" for:"ppo,grpo"`
	ClipHigh      float64 `json:"clip_high" range:"0," for:"ppo,grpo"`
	ImportanceCap float64 `json:"importance_cap" range:"1," for:"ppo,grpo"`
	Lambda        float64 `json:"lambda" range:"0,1" for:"ppo"`
	KLWeight      float64 `json:"kl_weight" range:"0," for:"ppo,grpo"`
	TeacherTopK   int     `json:"teacher_top_k" range:"1," for:"distill"`

	machine machine
	brief   *llm.Template
}

// machine has the keys of [learner.machine], which change no result beyond rounding.
type machine struct {
	Device                string  `json:"device" choose:"auto,cpu,cuda"`
	Processes             int     `json:"processes" range:"1,64"`
	SampleBatch           int     `json:"sample_batch" range:"1,4096"`
	BatchTokens           int     `json:"batch_tokens" range:"1,"`
	GradientCheckpointing bool    `json:"gradient_checkpointing"`
	Resident              int     `json:"resident" range:"1,"`
	DeviceMemoryGB        float64 `json:"device_memory_gb" range:"0,"`
	CheckMemory           bool    `json:"check_memory"`
	URL                   string  `json:"url"`
	VLLM                  string  `json:"vllm_url"`
	VLLMConcurrency       int     `json:"vllm_concurrency" range:"1,4096"`
}

// read applies a run's settings and then a stage's overrides to the defaults, for updates of one method. The service
// has no defaults of its own.
func read(setup curricula.Setup, overrides curricula.Settings, method curricula.Method) (s settings, err error) {
	s = settings{
		Optimizer: "adam", Layers: 2, Width: 128, Vocabulary: 4096, Temperature: 1, MaxTokens: pyservice.DefaultMaxTokens,
		LearningRate: 1e-5, CriticRate: 1e-3, Schedule: "constant", Epochs: 1, Minibatch: 32, MaxGradNorm: 1,
		ClipLow: 0.2, ClipHigh: 0.2, ImportanceCap: 2, Lambda: 1, TeacherTopK: 32,
		machine: machine{Device: "auto", Processes: 1, SampleBatch: 32, BatchTokens: 4096, Resident: 2, CheckMemory: true, VLLMConcurrency: 256},
	}
	if method == curricula.GRPO {
		s.ClipHigh = 0.28
	}
	if setup.Settings["critic"] != nil { // a separate critic model needs a lower learning rate than a value head
		s.CriticRate = 1e-5
	}
	if err := learner.Decode(&s, method, setup.Settings, overrides); err != nil {
		return s, err
	}
	if err := learner.Decode(&s.machine, method, setup.Machine, nil); err != nil {
		return s, err
	}
	s.Model, s.Critic = locate(setup.Dir, s.Model), locate(setup.Dir, s.Critic)
	if key, err := s.check(setup); err != nil {
		return s, &curricula.SettingError{Key: key, Err: err}
	}
	return s, nil
}

// locate makes a folder's path absolute, since an adapter records where its base is. Any other name is the hub's.
func locate(dir, name string) string {
	name = strings.TrimSpace(name)
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if strings.EqualFold(name, scratch) {
		return scratch
	}
	if info, err := os.Stat(path); name == "" || err != nil || !info.IsDir() {
		return name
	}
	path, _ = filepath.Abs(path) // it exists, so there is a working folder
	return path
}

func (s *settings) check(setup curricula.Setup) (key string, err error) {
	for _, key := range slices.Sorted(maps.Keys(setup.Settings)) {
		switch {
		case s.Model != scratch && slices.Contains([]string{"layers", "width", "vocabulary"}, key):
			return key, fmt.Errorf("is only for model = %q: remove it", scratch)
		case s.LoRARank == 0 && strings.HasPrefix(key, "lora_") && key != "lora_rank":
			return key, errors.New("has no use without lora_rank: set that, or remove this")
		}
	}
	for key, address := range map[string]string{"url": s.machine.URL, "vllm_url": s.machine.VLLM} {
		if _, err := model.ParseURL(address); err != nil {
			return key, err
		}
	}
	if key, err := s.machine.checkOverlap(); setup.Overlap && err != nil {
		return key, err
	}
	looksLikePath := strings.HasPrefix(s.Model, ".") || filepath.IsAbs(s.Model) || strings.Count(s.Model, "/") > 1
	_, absent := os.Stat(s.Model)
	switch {
	case s.Model == "":
		return "model", errors.New(`is missing: name a Hugging Face model, its folder, or "scratch"`)
	case looksLikePath && absent != nil && s.machine.URL == "":
		return "model", errors.New("there is no such folder; a path is relative to the recipe")
	case s.Model == scratch && s.LoRARank > 0:
		return "lora_rank", errors.New("needs a pretrained model: one from scratch trains all its weights")
	case s.Model == scratch && s.Critic != "":
		return "critic", errors.New("must share the policy's tokenizer, which one from scratch does not: remove it")
	case s.Width%32 != 0:
		return "width", errors.New("must be a multiple of 32")
	case s.machine.VLLM != "" && s.Model == scratch:
		return "vllm_url", errors.New("needs a model that vLLM can be started with: remove it, or make a checkpoint of this one the model")
	case s.machine.URL != "" && s.machine.Processes > 1:
		return "processes", errors.New("is for a learner that the gym starts; one at a url has those it was launched with")
	case s.Brief != "" && !strings.Contains(s.Brief, "{{"):
		return "brief", errors.New("must be the text of a template, with a field such as {{.Situation}}, and not the path of one")
	}
	s.brief, err = llm.ParseTemplate("brief", s.Brief)
	return "brief", err
}

// wire is the settings as the service reads them: one flat object.
func (s settings) wire() any {
	s.machine.URL, s.machine.VLLM = "", "" // either may hold a password
	return struct {
		settings
		machine
		GAELambda float64 `json:"gae_lambda"` // lambda is a keyword in Python
	}{s, s.machine, s.Lambda}
}
