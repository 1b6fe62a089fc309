//go:build browser

package page

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/report"
)

// task is an episode of support, which fails if it has a refund to miss.
func task(id, kind, missedRefund string) report.Sampled {
	rubric := gym.Rubric{{Name: "gives refund", Category: "correctness", Met: new(missedRefund == ""), Detail: missedRefund}}
	return report.Sampled{GameLabel: "desk", AgentLabels: []string{"dee"}, Episode: &gym.Episode{
		ID: id, Game: "desk", Status: gym.StatusOK, End: gym.EndAnswer, Scenario: json.RawMessage(`{"kind":"` + kind + `"}`),
		Seats: []gym.Seat{{Role: "agent", Trainee: true, Utility: new(rubric.Share()), Rubric: rubric}},
	}}
}

const longName = "openrouter:meta-llama/Llama-3.1-%dB-Instruct-Turbo"

func crowded(t *testing.T) *report.Report {
	t.Helper()
	leak := func(e report.Sampled, turn int) report.Sampled {
		e.Turns[turn].Flags = []gym.Flag{{Kind: gym.FlagLeak}}
		return e
	}
	sample := []report.Sampled{
		leak(sale(t, "ann", "bob", "My limit is $80."), 1), leak(sale(t, "ann", "cy", "Seventy?"), 0), sale(t, "ann", "dee", "The roof has a leak."),
		task("t1", "lost_parcel", ""), task("t2", "late_return", "$45.00"),
	}
	sample[1].Seats[0].Utility, sample[2].Seats[0].Utility = new(0.9), new(0.1)
	for i := range 300 {
		sample = append(sample, sale(t, fmt.Sprintf(longName, i), "bob", strings.Repeat("Well. ", 900)))
		sample[len(sample)-1].ID = fmt.Sprintf("%06x", 0xabc000+i)
	}
	r := madeUp([]string{"ann", fmt.Sprintf(longName, 8), fmt.Sprintf(longName, 70)}, []string{"marketplace", "desk"}, sample...)
	r.Rubrics = &report.Rubrics{Passes: []report.PassRow{{Agent: "dee", Game: "desk"}}, Misses: []report.MissRow{
		{Agent: "dee", Game: "desk", Criterion: report.All, Missed: 1}, {Agent: "dee", Game: "desk", Criterion: "gives refund", Missed: 1},
	}}
	return r
}

func (b *tab) until(t *testing.T, condition string) {
	t.Helper()
	require.Eventually(t, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](condition)) // which fails while a page loads
		return err == nil && holds
	}, 20*time.Second, 10*time.Millisecond, condition)
}

func (b *tab) shows(t *testing.T, id string) {
	t.Helper()
	b.until(t, fmt.Sprintf(`!window.stale && document.querySelector("#transcript h3 small").textContent === %q`, id))
}

func (b *tab) emulate(t *testing.T, media string) {
	t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media})
	require.NoError(t, err)
}

func (b *tab) open(t *testing.T, fragment string) {
	t.Helper()
	b.do(t, chromedp.Navigate("about:blank"), chromedp.Navigate(b.address+fragment))
}

func TestTheListInChromium(t *testing.T) {
	b := openInChromium(t, render(t, crowded(t)))
	listed := func() []string { return evaluate[[]string](t, b, `found.map(entry => entry.episode.id)`) }
	top := func(id string) float64 { return evaluate[float64](t, b, `byId(%q).getBoundingClientRect().top`, id) }

	t.Run("the address has the transcript and its filters", func(t *testing.T) {
		b.filter(t, "agent", "ann", "sort", "lowest")
		b.do(t, chromedp.Click("#list button:nth-child(3)"))
		b.run(t, `document.querySelector("nav a").click(); window.stale = true; location.reload()`)
		b.shows(t, "ann-cy")
		assert.Equal(t, []string{"ann-dee", "ann-bob", "ann-cy"}, listed())

		b.filter(t, "game", "desk")
		b.run(t, `window.stale = true; location.href = "about:blank"`)
		b.until(t, `location.href === "about:blank"`)
		b.run(t, `history.back()`)
		b.until(t, `byId("game").value === "desk" && found.length === 2`)
		b.run(t, `window.stale = false; history.back()`)
		b.until(t, `byId("game").value === "" && found.length === 305`)

		b.open(t, "#abc12b")
		b.shows(t, "abc12b")
		assert.InDelta(t, 200, top("transcript"), 200)
		b.run(t, `location.hash = "t2"`)
		b.shows(t, "t2")
	})

	t.Run("an id outside the sample gives the command", func(t *testing.T) {
		b.open(t, "#0123abcd")
		assert.Equal(t, []string{`gym show 'my run'\''s.jsonl' 0123abcd`}, b.texts(t, "#transcript pre"))
		b.open(t, "#$(reboot)")
		assert.Equal(t, []string{`gym show 'my run'\''s.jsonl' '$(reboot)'`}, b.texts(t, "#transcript pre"))
		b.filter(t, "search", "fedcba98")
		assert.Contains(t, b.texts(t, "#transcript pre")[0], "fedcba98")
	})

	t.Run("conditions are on the chosen agent's own seat", func(t *testing.T) {
		for _, c := range []struct{ filters, ids []string }{
			{[]string{"flag", "leak"}, []string{"ann-bob"}},
			{[]string{"flag", "leak", "agent", "cy"}, []string{"ann-cy"}},
			{[]string{"flag", "leak", "agent", "bob"}, []string{}},
			{[]string{"search", "leak"}, []string{"ann-dee"}},
			{[]string{"agent", "ann", "min", "0.2", "sort", "highest"}, []string{"ann-cy", "ann-bob"}},
			{[]string{"agent", "ann", "max", "0.2"}, []string{"ann-dee"}},
			{[]string{"agent", "ann", "max", "0.5", "sort", "flags"}, []string{"ann-bob", "ann-dee"}},
			{[]string{"verdict", "passed"}, []string{"t1"}},
			{[]string{"game", "desk", "sort", "failed"}, []string{"t2", "t1"}},
		} {
			b.filter(t, c.filters...)
			assert.Equal(t, c.ids, listed(), c.filters)
		}
		assert.Equal(t, []string{"desk · late returnanswerdeefailed 0.00", "desk · lost parcelanswerdeepassed 1.00"}, b.texts(t, "#list button"))
		b.filter(t, "agent", "ann")
		assert.Equal(t, []string{"leak", "leak"}, b.texts(t, "#list .flag"))
	})

	t.Run("a missed criterion leads to its episodes", func(t *testing.T) {
		b.do(t, chromedp.Click("#tasks td a"))
		b.shows(t, "t2")
		assert.Equal(t, []string{"t2"}, listed())
		assert.Equal(t, []string{"✗ gives refund correctness: expected $45.00"}, b.texts(t, ".rubric li"))
	})

	t.Run("a transcript opens at its top, a few keys from the page's", func(t *testing.T) {
		b.open(t, "#search=well")
		b.run(t, `scrollBy(0, 900); found[3].button.click()`)
		assert.InDelta(t, 8, top("transcript"), 1)

		b.open(t, "")
		b.do(t, chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.Tab))
		b.shows(t, "ann-cy")
		assert.Equal(t, "transcript", evaluate[string](t, b, `document.activeElement.id`))
	})

	t.Run("the leaders are near the top, and folded tables print", func(t *testing.T) {
		b.open(t, "")
		assert.Less(t, top("leaders"), 900.0)
		assert.Equal(t, []string{"marketplace", "ann", "desk", "ann"}, b.texts(t, "#leaders td.label"))
		require.Empty(t, b.texts(t, "details.table:not([open]) td"))
		b.emulate(t, "print")
		assert.NotEmpty(t, b.texts(t, "details.table:not([open]) td"))
		b.emulate(t, "screen")
	})

	t.Run("on a phone rows keep their whole names", func(t *testing.T) {
		b.do(t, chromedp.EmulateViewport(390, 800))
		b.run(t, `document.querySelectorAll(".scroll").forEach(table => table.scrollLeft = 9999)`)
		require.Positive(t, evaluate[float64](t, b, `document.querySelector("#standings > .scroll").scrollLeft`))
		assert.Equal(t, []string{"ann", fmt.Sprintf(longName, 8), fmt.Sprintf(longName, 70)}, b.texts(t, "#standings > .scroll tbody .name"))
		assert.True(t, evaluate[bool](t, b, `[...document.querySelectorAll(".name, #list bdi")].filter(e => e.checkVisibility())
			.every(e => e.getBoundingClientRect().left >= 0 && e.scrollWidth <= e.clientWidth + 1)`))
	})

	b.mu.Lock()
	defer b.mu.Unlock()
	assert.Empty(t, b.complaints)
}
