GOLANGCI_LINT ?= golangci-lint
VENV := $(CURDIR)/.venv/bin

FUZZTIME ?= 30s
TAGS := browser,long
RELEASED := 25e6c88
APIDIFF := go run golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f
MODULE := github.com/socialrl-gym/socialrl

# The binary is static, and with the same setting the tests and linters reuse its compiled packages.
export CGO_ENABLED := 0
# The tests start Python dozens of times, and without bytecode each start compiles PyTorch again.
unexport PYTHONDONTWRITEBYTECODE
# The tests that need Ollama or Chromium run if it is installed, and those that need the corpora if GYM_CORPORA names them.
export GYM_OLLAMA ?= $(shell command -v ollama)
export GYM_CHROMIUM ?= $(shell command -v chromium)

.PHONY: build python wheel test test-wheel test-python test-go test-race test-verl test-vllm test-full lint lint-python compatible bench gpu-check fuzz

build:
	go build -o bin/gym ./cmd/gym

python:
	python/setup.sh

# Each holds the binary for one platform.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST ?= dist
wheel:
	for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $${PYTHON:-python3} -m pip wheel --quiet --no-deps --wheel-dir $(DIST) ./python || exit 1; \
	done

test-wheel:
	rm -rf bin/wheel
	$(MAKE) wheel PLATFORMS=$$(go env GOOS)/$$(go env GOARCH) DIST=bin/wheel
	python/tests/wheel.sh bin/wheel/*.whl

# pytest keeps only one core busy, so the two run side by side.
test: lint-python
	$(MAKE) --jobs=2 --assume-old=python test-python test-go

test-python: python
	cd python && HF_HUB_OFFLINE=1 "$(VENV)/python" -m pytest --quiet $(if $(findstring full,$(TAGS)),,-m "not full")

test-go: python
	GYM_PYTHON="$(VENV)/python" go test -vet=off -timeout 30m -tags $(TAGS) ./...

# The detector makes these several times slower, and they only sweep over data or repeat what other tests run. `make test` runs them.
SWEEPS := TestTheCommandsInTheDocsWork|TestARealOllama|TestPublished|TestFiguresOn|TestLongMessages|TestConformance|TestTheExampleGamesConform
SWEEPS := $(SWEEPS)|TestAnalysisAgrees|TestEveryCriterion|TestListingEvery|TestTheOraclePasses|TestAWorldOfAnySeed|TestThePageStaysUnder
SWEEPS := $(SWEEPS)|TestItReads|TestEmbeddedWeights|TestCounterpartsAndDiplomat
# These count allocations, and under the detector sync.Pool throws buffers away at random.
SWEEPS := $(SWEEPS)|TestMemoryGrows

# By default the detector makes every process sleep a second as it exits, and the tests start hundreds.
RACED ?= ./...
test-race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -vet=off -timeout 20m -skip '$(SWEEPS)' $(RACED)

test-verl:
	python/setup.sh verl
	cd python && HF_HUB_OFFLINE=1 ../.venv-verl/bin/python -m pytest --quiet --noconftest tests/test_verl.py

# It starts `vllm serve`, or the shell command GYM_VLLM, in which $MODEL and $PORT are set.
test-vllm: python
	GYM_PYTHON="$(VENV)/python" go test -vet=off -timeout 60m -tags vllm -v ./internal/train/learner/hf -run ARealVLLM

test-full:
	$(MAKE) test TAGS=$(TAGS),full
	$(MAKE) test-race test-verl test-wheel

# The released commit's source, with its binary and its API. The folder has a go.mod, so ./... leaves it out.
bin/released:
	rm -rf $@.new && mkdir -p $@.new
	git archive --output $@.new/source.tar $(RELEASED)
	cd $@.new && tar -xf source.tar && go build -buildvcs=false -o gym-v1 ./cmd/gym && $(APIDIFF) -m -w api $(MODULE)
	mv $@.new $@

# apidiff exits with 0 whatever it finds. The tests show that the digests are those of the released binary.
compatible: bin/released
	$(APIDIFF) -m -incompatible bin/released/api $(MODULE) > bin/incompatible.txt
	@if [ -s bin/incompatible.txt ]; then echo "These changes break programs written against $(RELEASED):"; cat bin/incompatible.txt; exit 1; fi
	go test -vet=off -tags $(TAGS) ./cmd/gym -run 'AsReleased|BegunByVersion1' -released "$(CURDIR)/bin/released/gym-v1"

# BENCH takes its flags, as in BENCH="-only peers". Only the parts that run get what they need.
benches = $(if $(findstring -only,$(BENCH)),$(findstring $1,$(BENCH)),$1)
bench: build $(if $(call benches,peers)$(call benches,files),bin/released)
	$(if $(call benches,peers),python/setup.sh peers)
	go run ./bench $(BENCH)

# CHECK takes its flags, as in CHECK="-processes 8".
gpu-check: python
	GYM_PYTHON="$(VENV)/python" HF_HUB_OFFLINE=1 go run ./bench/gpucheck $(CHECK)

# What a fuzzer finds goes into its package's testdata, and is from then on a test.
fuzz:
	git grep --only-matching '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5s || exit 1; \
	done

lint: lint-python
	$(GOLANGCI_LINT) run ./...
	go mod tidy -diff

lint-python: python
	cd python && "$(VENV)/ruff" check --config pyproject.toml . ../examples ../bench && "$(VENV)/ruff" format --config pyproject.toml --check . ../examples ../bench && "$(VENV)/python" -m mypy
