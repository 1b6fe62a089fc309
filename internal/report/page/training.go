package page

import (
	"io"

	"github.com/socialrl-gym/socialrl/internal/runfolder"
)

// WriteTraining writes a training run's page.
func WriteTraining(w io.Writer, run runfolder.Contents) error {
	_, err := io.WriteString(w, run.Summary.Recipe)
	return err
}
