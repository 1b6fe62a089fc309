GOLANGCI_LINT ?= golangci-lint
VENV := $(CURDIR)/.venv/bin

.PHONY: build python test test-verl lint lint-python

build:
	CGO_ENABLED=0 go build -o bin/gym ./cmd/gym

python:
	python/setup.sh

# The tests that need Ollama or Chromium run if it is installed, and those that need the corpora if GYM_CORPORA names them.
test: python lint-python
	cd python && HF_HUB_OFFLINE=1 "$(VENV)/python" -m pytest --quiet
	GYM_PYTHON="$(VENV)/python" GYM_OLLAMA="$${GYM_OLLAMA:-$$(command -v ollama)}" GYM_CHROMIUM="$${GYM_CHROMIUM:-$$(command -v chromium)}" \
		go test -timeout 20m -tags browser,long ./...

test-verl:
	python/setup.sh verl
	cd python && HF_HUB_OFFLINE=1 ../.venv-verl/bin/python -m pytest --quiet --noconftest tests/test_verl.py

lint: lint-python
	$(GOLANGCI_LINT) run ./...
	go mod tidy -diff

lint-python: python
	cd python && "$(VENV)/ruff" check --config pyproject.toml . ../examples && "$(VENV)/ruff" format --config pyproject.toml --check . ../examples && "$(VENV)/python" -m mypy
