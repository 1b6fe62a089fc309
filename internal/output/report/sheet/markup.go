package sheet

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
)

// markdownMarks leaves "[0.1, 0.2]" alone: without the "(" or ":" that follows a link's text it is only text.
var markdownMarks = regexp.MustCompile("[\\\\`*_<>|&~$#!]|\\][(\\[:]|://")

func markdownText(text string) string {
	return markdownMarks.ReplaceAllStringFunc(quote.Terminal(text), func(mark string) string {
		if mark[0] == ']' {
			return `]\` + mark[1:]
		}
		return `\` + mark
	})
}

// Markdown writes the warnings, the tables and the ranking.
func Markdown(w io.Writer, r report.Text) error {
	var b strings.Builder
	for _, warning := range r.Warnings {
		b.WriteString("> **Warning.** " + markdownText(warning) + "\n\n")
	}
	for _, t := range r.Tables {
		b.WriteString("## " + t.Title + "\n\n" + joined("| ", t.Header, " | ", " |\n", markdownText))
		b.WriteString("|" + strings.Repeat("---|", t.Labels) + strings.Repeat("--:|", len(t.Header)-t.Labels) + "\n")
		for _, row := range t.Rows {
			b.WriteString(joined("| ", row, " | ", " |\n", markdownText))
		}
		b.WriteString("\n")
		if t.Note != "" {
			b.WriteString(markdownText(t.Note) + "\n\n")
		}
		if t.Key == "standings" && len(r.Ranking) > 0 {
			b.WriteString(joined("- ", r.Ranking, "\n- ", "\n\n", markdownText))
		}
	}
	_, err := io.WriteString(w, strings.TrimSuffix(b.String(), "\n"))
	return err
}

var latexMarks = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
	"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "*", "{*}", // after \\ either would be read as its argument
)

func latexText(text string) string { return latexMarks.Replace(quote.Terminal(text)) }

// LaTeX writes the warnings, the ranking and the tables, for \input into a document that uses booktabs and longtable.
func LaTeX(w io.Writer, r report.Text) error {
	var b strings.Builder
	b.WriteString("% Needs \\usepackage{booktabs,longtable}.\n\n")
	for _, warning := range r.Warnings {
		b.WriteString(`\noindent\textbf{Warning.} ` + latexText(warning) + "\n\n")
	}
	for _, t := range r.Tables {
		fmt.Fprintf(&b, "{\\footnotesize\n\\begin{longtable}{%s%s}\n\\caption{%s}\\\\\n\\toprule\n", strings.Repeat("l", t.Labels),
			strings.Repeat("r", len(t.Header)-t.Labels), latexText(strings.TrimSpace(t.Title+". "+t.Note)))
		b.WriteString(joined("", t.Header, " & ", " \\\\\n\\midrule\n\\endfirsthead\n", latexText))
		b.WriteString(joined("\\toprule\n", t.Header, " & ", " \\\\\n\\midrule\n\\endhead\n", latexText))
		for _, row := range t.Rows {
			b.WriteString(joined("", row, " & ", " \\\\\n", latexText))
		}
		b.WriteString("\\bottomrule\n\\end{longtable}}\n\n")
		if t.Key == "standings" && len(r.Ranking) > 0 {
			b.WriteString(joined("", r.Ranking, "\n", "\n\n", latexText))
		}
	}
	_, err := io.WriteString(w, strings.TrimSuffix(b.String(), "\n"))
	return err
}

func joined(before string, cells []string, between, after string, escape func(string) string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escape(cell)
	}
	return before + strings.Join(escaped, between) + after
}
