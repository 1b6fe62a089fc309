package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"unicode/utf8"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/textfile"
)

// A Template is a user's replacement for the games' briefs. A nil one gives the game's own.
type Template struct {
	parsed *template.Template
	hash   string
	// personaText follows whatever the template gives, and persona is its name.
	persona, personaText string
}

// ReadTemplate reads a Go text/template.
func ReadTemplate(path string) (*Template, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("reading the brief: %w", err)
	}
	switch {
	case !utf8.Valid(text) || bytes.ContainsRune(text, 0):
		return nil, fmt.Errorf("the brief %s is not UTF-8: save it again as UTF-8", path)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, fmt.Errorf("the brief %s is empty: write one, or {{.Brief}} for the game's own", path)
	}
	return parseTemplate(path, string(text))
}

// ParseTemplate is [ReadTemplate] for text in memory. name stands for it in errors. Empty text gives nil.
func ParseTemplate(name, text string) (*Template, error) {
	if text == "" {
		return nil, nil
	}
	return parseTemplate(name, text)
}

var functions = template.FuncMap{"add": func(a, b int) int { return a + b }}

func parseTemplate(name, text string) (*Template, error) {
	parsed, err := template.New(name).Funcs(functions).Option("missingkey=error").Parse(text)
	if err != nil {
		return nil, err
	}
	return &Template{parsed: parsed, hash: draw.ID(text)}, nil
}

var gamesOwn = template.Must(template.New("brief").Parse("{{.Brief}}"))

// WithPersona returns a template that gives the same brief, and then a persona's text.
func (t *Template) WithPersona(name, text string) *Template {
	with := &Template{parsed: gamesOwn, hash: draw.ID(t.Digest(), text), persona: name, personaText: text}
	if t != nil {
		with.parsed = t.parsed
	}
	return with
}

func (t *Template) personaName() string {
	if t == nil {
		return ""
	}
	return t.persona
}

// Digest is a hash of the text, or "" for the game's own.
func (t *Template) Digest() string {
	if t == nil {
		return ""
	}
	return t.hash
}

// Try renders a brief for every role of the games.
func (t *Template) Try(games []gym.Game) error {
	if t == nil {
		return nil
	}
	for _, game := range games {
		info := game.Info()
		state, _ := game.Draw(gym.Train, 0, 0).Start(cmp.Or(info.Openers...), info.MaxTurns) // any opener will do
		for seat, role := range info.Roles {
			if _, err := t.Render(gym.Seating{Game: info.Name, Role: role}, state.View(seat)); err != nil {
				return fmt.Errorf("the brief fails for the %s in %s: %w", role, info.Name, err)
			}
		}
	}
	return nil
}

// Render gives a seat's brief. The template sees only that seat's view.
func (t *Template) Render(seating gym.Seating, view gym.View) (string, error) {
	return t.render(seating, view, view.Brief())
}

func (t *Template) render(seating gym.Seating, view gym.View, brief gym.Brief) (string, error) {
	if t == nil {
		return brief.String(), nil
	}
	encoded, err := view.MarshalJSON()
	if err != nil {
		return "", err
	}
	var data any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber() // or a million prints as 1e+06
	if err := decoder.Decode(&data); err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.parsed.Execute(&text, map[string]any{
		"Game": seating.Game, "Role": seating.Role, "View": data,
		"Brief": brief.String(), "Situation": brief.Situation, "Rules": brief.Rules, "Format": brief.Format,
	})
	if err != nil {
		return "", fmt.Errorf("%w (a brief can use .Game, .Role, .Brief, .Situation, .Rules, .Format and .View)", err)
	}
	if strings.TrimSpace(text.String()) == "" {
		return "", errors.New("it comes out empty: add {{else}}{{.Brief}} for the games and roles that it does not cover")
	}
	return strings.TrimSpace(strings.TrimSpace(text.String()) + "\n\n" + t.personaText), nil
}
