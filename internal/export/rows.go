package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/socialrl-gym/socialrl/gym"
)

type rowWriter struct {
	encoder *json.Encoder
	count   int
}

func newRowWriter(w io.Writer) *rowWriter {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return &rowWriter{encoder: encoder}
}

func (w *rowWriter) write(row any) error {
	if err := w.encoder.Encode(row); err != nil {
		return fmt.Errorf("writing a row: %w", err)
	}
	w.count++
	return nil
}

// A decimal is never written as a whole number: `datasets` takes a column's type from a file's first rows.
type decimal float64

func (d decimal) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(float64(d))
	if !bytes.ContainsAny(text, ".e") {
		text = append(text, ".0"...)
	}
	return text, err
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func messagesOf(segments []gym.Segment) []message {
	messages := make([]message, len(segments))
	for i, segment := range segments {
		messages[i] = message{segment.Role, segment.Content}
	}
	return messages
}

// about says whose row it is. Trainers ignore these columns.
type about struct {
	Episode string `json:"episode"`
	Group   string `json:"group"`
	Game    string `json:"game"`
	Role    string `json:"role"`
	Agent   string `json:"agent"`
}

func (s *seat) about() about {
	return about{s.episode.ID, s.episode.Group, s.episode.Game, s.Role, s.Agent}
}
