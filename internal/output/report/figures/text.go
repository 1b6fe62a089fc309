package figures

import (
	"fmt"
	"image/color"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

var (
	heading = sans(8.5, xfont.WeightBold, ink)
	body    = sans(8, xfont.WeightNormal, ink)
	small   = sans(7, xfont.WeightNormal, muted)
)

func sans(size vg.Length, weight xfont.Weight, c color.Color) text.Style {
	return text.Style{
		Color:   c,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Weight: weight, Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

// write draws a line of text whose digits are centred on the height of at.
func write(c draw.Canvas, style text.Style, align text.XAlignment, at vg.Point, line string) {
	face := font.DefaultCache.Lookup(style.Font, style.Font.Size)
	c.SetColor(style.Color)
	c.FillString(face, at.Add(vg.Point{X: vg.Length(align) * face.Width(line), Y: -0.35 * style.Font.Size}), line)
}

// legible puts a name on one line, and spells out the characters that are invisible or that XML forbids.
func legible(name string) string {
	return strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`).Replace(quote.Terminal(name))
}

// provider matches the start of a spec such as ollama:qwen3:4b, which says least about the agent.
var provider = regexp.MustCompile(`^(ollama|openai|anthropic|gemini|openrouter|hf|policy):`)

// fit shortens a name to a width. It drops the provider and then the middle, since checkpoints' names
// differ at their ends.
func fit(style text.Style, name string, width vg.Length) string {
	const longest = 120 // more characters than any width here holds
	runes := []rune(legible(name))
	if len(runes) <= longest && measure(style, string(runes)) <= width {
		return string(runes)
	}
	if bare := provider.ReplaceAllString(name, ""); bare != name {
		return fit(style, bare, width)
	}
	fitted := "…"
	for keep := 1; keep < len(runes) && keep <= longest; keep++ {
		longer := string(runes[:keep/2]) + "…" + string(runes[len(runes)-(keep+1)/2:])
		if measure(style, longer) > width {
			break
		}
		fitted = longer
	}
	return fitted
}

// measure allows a full em for the ideographs that the font lacks and a viewer will supply.
func measure(style text.Style, line string) vg.Length {
	width := style.Width(line)
	for _, r := range line {
		if r >= '\u2e80' {
			width += style.Font.Size / 4
		}
	}
	return width
}

// fitAll fits names to a width. Of those that would then read the same it shows the parts that differ, and failing
// that it adds their places in the list.
func fitAll(names []string, width vg.Length) []string {
	fitted := make([]string, len(names))
	for i, name := range names {
		fitted[i] = fit(body, name, width)
	}
	for _, alike := range sameText(fitted) {
		for n, part := range differingParts(names, alike) {
			fitted[alike[n]] = fit(body, strings.Replace(part, ":", " ", 1), width) // so that it keeps a provider
		}
	}
	for _, i := range slices.Concat(sameText(fitted)...) {
		place := fmt.Sprintf(" #%d", i+1)
		fitted[i] = fit(body, names[i], width-body.Width(place)) + place
	}
	return fitted
}

// sameText groups the places of the lines that occur more than once.
func sameText(lines []string) [][]int {
	places := map[string][]int{}
	for i, line := range lines {
		places[line] = append(places[line], i)
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(places)), func(alike []int) bool { return len(alike) < 2 })
}

var namePart = regexp.MustCompile(`[\pL\pN.]+[^\pL\pN.]*|[^\pL\pN.]+`)

// differingParts drops from the chosen names the words that all end with, and all but the last of those that all begin with.
func differingParts(names []string, chosen []int) (parts []string) {
	var words [][]string
	for _, i := range chosen {
		words = append(words, namePart.FindAllString(names[i], -1))
	}
	shortest := len(slices.MinFunc(words, func(a, b []string) int { return len(a) - len(b) }))
	shared := func(most int, at func(name []string, n int) string) (n int) {
		for n < most && !slices.ContainsFunc(words, func(name []string) bool { return at(name, n) != at(words[0], n) }) {
			n++
		}
		return n
	}
	head := shared(shortest, func(name []string, n int) string { return name[n] })
	tail := shared(shortest-head, func(name []string, n int) string { return name[len(name)-1-n] })
	for _, name := range words {
		part := strings.Join(name[max(0, head-1):len(name)-tail], "")
		parts = append(parts, strings.Repeat("…", min(1, max(0, head-1)))+part+strings.Repeat("…", min(1, tail)))
	}
	return parts
}

func widest(style text.Style, lines []string) (width vg.Length) {
	for _, line := range lines {
		width = max(width, measure(style, line))
	}
	return width
}

// Count writes a number that is not negative with commas between its thousands.
func Count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}
