// Package foldertest reads a training run's folder, to compare it with another's.
package foldertest

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var clockReadings = regexp.MustCompile(`,"time":.*`)

// Reproducible returns the files that a seed decides: all but TensorBoard's, and of the timings only which steps have one.
func Reproducible(t testing.TB, root string) map[string]string {
	t.Helper()
	files, folder := map[string]string{}, os.DirFS(root)
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "tfevents") {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		if path.Base(name) == "timings.jsonl" {
			text = clockReadings.ReplaceAll(text, nil)
		}
		files[name] = string(text)
		return err
	}))
	return files
}
