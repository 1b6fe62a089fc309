// Package pyservice starts the Python package's learner service, or reaches one by URL, and sends it commands.
package pyservice

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// pythonEnv names the interpreter, where the usual search would not find it.
const pythonEnv = "GYM_PYTHON"

// ErrMissing matches the error for a Python that lacks the package.
var ErrMissing = errors.New("the Python package socialrl is not installed with its learner")

// findMissing prints the modules that cannot be found, without the seconds that importing them takes.
const findMissing = `import importlib.util as u
print(*[m for m in ("socialrl", "torch", "transformers", "peft", "accelerate") if not u.find_spec(m)])`

// Python returns an interpreter that has the package: GYM_PYTHON, or the .venv that `make python` leaves beside
// bin/gym, or python3.
func Python(ctx context.Context) (string, error) {
	python := os.Getenv(pythonEnv)
	if self, err := os.Executable(); python == "" && err == nil {
		python, _ = exec.LookPath(filepath.Join(filepath.Dir(self), "..", ".venv", "bin", "python"))
	}
	if python == "" {
		python = "python3"
	}
	missing, err := exec.CommandContext(ctx, python, "-c", findMissing).Output()
	problem := "cannot import " + strings.Join(strings.Fields(string(missing)), ", ")
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		problem = fmt.Sprintf("does not run (%v)", err)
	case strings.TrimSpace(string(missing)) == "":
		return python, nil
	}
	return "", fmt.Errorf("%w: %s %s. Fix: install the wheel with its extra [learner]; or in a clone of the gym run "+
		"`pip install './python[learner]'`, or `make python` and then `source .venv/bin/activate`; or set %s to a Python that has it", ErrMissing, python, problem, pythonEnv)
}

// Merge writes a checkpoint as a plain Hugging Face folder. A bad argument gives a [*Refusal].
func Merge(ctx context.Context, checkpoint, out, dtype string) error {
	python, err := Python(ctx)
	if err != nil {
		return err
	}
	config, err := ReadGenerationConfig(checkpoint)
	if err != nil {
		return err
	}
	var stderr tail
	cmd := exec.CommandContext(ctx, python, "-m", "socialrl.merge", "--dtype", dtype, "--", checkpoint, out)
	cmd.Stderr = &stderr
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 2 {
		return &Refusal{http.StatusBadRequest, stderr.String()}
	}
	if err != nil {
		return fmt.Errorf("merging failed (%w):\n%s", err, stderr.String())
	}
	return config.Save(out)
}

// IsUsersFault reports whether an error's fix lies in the user's settings or installation.
func IsUsersFault(err error) bool {
	refusal, refused := errors.AsType[*Refusal](err)
	return errors.Is(err, ErrMissing) || refused && refusal.Status < http.StatusInternalServerError
}
