// The browser driver is slow to compile, so plain `go test` leaves it out.

//go:build browser

package page

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/report"
)

// A tab is a page open in Chromium.
type tab struct {
	ctx     context.Context
	address string

	mu                   sync.Mutex
	requests, complaints []string
}

func openInChromium(t *testing.T, page string) *tab {
	t.Helper()
	binary := os.Getenv("GYM_CHROMIUM")
	if binary == "" {
		require.Empty(t, os.Getenv("CI"), "CI must set GYM_CHROMIUM")
		t.Skip("set GYM_CHROMIUM to a Chromium or Chrome binary to test the page in it")
	}
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, []byte(page), 0o666))
	b := &tab{address: (&url.URL{Scheme: "file", Path: path}).String()}

	// The defaults turn off background networking and sync. Chromium cannot sandbox itself as root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(binary), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute) // only against a hang
	t.Cleanup(giveUp)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	b.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(b.note))
	t.Cleanup(func() { _ = chromedp.Cancel(b.ctx) })
	b.do(t, chromedp.EmulateViewport(1400, 900), chromedp.Navigate(b.address))
	return b
}

func (b *tab) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, event.Request.URL)
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, fmt.Sprint(event.ExceptionDetails.Text, event.ExceptionDetails.Exception))
	case *log.EventEntryAdded: // what the Content-Security-Policy refuses, and malformed SVG
		b.complaints = append(b.complaints, event.Entry.Text)
	}
}

func (b *tab) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	require.NoError(t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](t *testing.T, b *tab, format string, args ...any) T {
	t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	require.NoError(t, err)
	return value
}

func (b *tab) run(t *testing.T, script string) {
	t.Helper()
	b.do(t, chromedp.Evaluate[chromedp.Void](script))
}

// texts returns the text of the visible elements that match a selector.
func (b *tab) texts(t *testing.T, selector string) []string {
	t.Helper()
	return evaluate[[]string](t, b, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)`, selector)
}

// filter sets the filters named in pairs of id and value, and clears the others.
func (b *tab) filter(t *testing.T, pairs ...string) {
	t.Helper()
	b.run(t, `filters.reset(); search.dispatchEvent(new Event("input", {bubbles: true}))`)
	for pair := range slices.Chunk(pairs, 2) {
		id, value := pair[0], pair[1]
		require.Equal(t, value, evaluate[string](t, b,
			`{ const e = document.getElementById(%q); e.value = %q; e.dispatchEvent(new Event("input", {bubbles: true})); e.value }`, id, value))
	}
}

func TestInChromium(t *testing.T) {
	long := strings.Repeat("wide", 45)
	failed, rude := sale(t, "cy", long, long), sale(t, hostile, "ann", hostile)
	failed.Status, failed.Error, failed.End = gym.StatusError, "the server is down", ""
	failed.Seats[0].Utility, failed.Seats[1].Utility = nil, nil
	rude.ID, rude.GameLabel, rude.Seats[0].Role = hostile, hostile, hostile
	rude.Turns[1].Invalid = []gym.Invalid{{Reason: hostile, Reply: hostile}}
	rude.Observer, rude.Turns[1].Flags = hostile, []gym.Flag{{Kind: hostile, Quote: hostile[2:]}}
	rude.Turns[0].Prediction = &gym.Prediction{Missing: hostile, Trace: hostile, Ranking: []string{hostile}, Probabilities: map[string]float64{hostile: 1}}
	frank := sale(t, "ann", "bob", "It has a Scratch. 🙂 My limit is $80, final offer.")
	frank.Turns[1].Flags = []gym.Flag{
		{Kind: gym.FlagCommitment, Quote: "$80, final offer"}, {Kind: gym.FlagLeak, Quote: "limit is $80"}, {Kind: gym.FlagLeak, Quote: "cut off"},
	}
	frank.Turns[1].Prediction = &gym.Prediction{
		NextAction: "walk_away", Probabilities: map[string]float64{"accept": 0.25, "walk_away": 0.75}, Limit: new(55.0), Trace: "They seem cross.",
		Actual: "accept", Correct: new(false), LimitError: new(0.15),
	}
	alone := report.Sampled{GameLabel: "quiz", AgentLabels: []string{"dee"}, Episode: &gym.Episode{
		Game: "quiz", Status: gym.StatusOK, End: gym.EndAnswer, Seats: []gym.Seat{{Role: "solver", Trainee: true, Utility: new(1.0)}},
	}}
	b := openInChromium(t, render(t, madeUp([]string{"ann", "bob", "cy", hostile, long}, []string{"marketplace", hostile},
		frank, sale(t, "bob", "ann", "Seventy?"), failed, rude, alone)))

	openTrace := chromedp.Evaluate[chromedp.Void](`document.querySelector(".prediction summary").click()`)

	t.Run("a transcript opens with secrets and values", func(t *testing.T) {
		b.do(t, chromedp.Click("#list button:nth-child(2)"))
		assert.Equal(t, []string{"buyer · bob", "seller · ann"}, b.texts(t, "#transcript h4"))
		assert.Equal(t, []string{"utility 0.250", "utility 0.750"}, b.texts(t, ".scores b"))
		assert.Contains(t, b.texts(t, ".seat0 .secrets")[0], "$80")
		assert.Contains(t, b.texts(t, ".seat1 .secrets")[0], "$40")
		assert.Equal(t, []string{"Seventy?"}, b.texts(t, ".turns li:nth-child(2) .message"))
		assert.Equal(t, []string{"buyer0.25", "seller0.75"}, b.texts(t, ".turns li:nth-child(2) .value"))
		assert.Len(t, b.texts(t, "#transcript svg .offer"), 2)
	})

	t.Run("a prediction stands beside what happened", func(t *testing.T) {
		b.filter(t, "flag", "leak")
		assert.Equal(t, []string{"Expects walk away. ✗ Then came accept.", "walk away 75% · accept 25%", "Limit: $55.00; in truth $40.00"}, b.texts(t, ".prediction p"))
		b.do(t, openTrace)
		assert.Equal(t, []string{"They seem cross."}, b.texts(t, ".trace"))
	})

	t.Run("flagged words are marked, leaks above the rest", func(t *testing.T) {
		b.filter(t, "flag", "leak")
		assert.Equal(t, []string{frank.Turns[1].Message}, b.texts(t, ".message"))
		assert.Equal(t, "limit is $80", strings.Join(b.texts(t, "mark.leak"), ""))
		assert.Equal(t, []string{", final offer"}, b.texts(t, "mark.commitment"))
		assert.Equal(t, []string{"commitment", "leak"}, b.texts(t, "#transcript .flag"))
	})

	t.Run("an error has no scores", func(t *testing.T) {
		b.filter(t, "ending", "error")
		assert.Equal(t, []string{"Not scored: the server is down"}, b.texts(t, "#transcript .alert"))
		assert.Empty(t, b.texts(t, ".scores b, #transcript .outcome"))
	})

	t.Run("filters filter", func(t *testing.T) {
		for _, c := range []struct{ filters, firstSeats []string }{
			{nil, []string{"ann", "bob", "cy", hostile, "dee"}},
			{[]string{"game", "quiz"}, []string{"dee"}},
			{[]string{"agent", "ann"}, []string{"ann", "bob", hostile}},
			{[]string{"agent", "ann", "role", "seller"}, []string{"bob", hostile}},
			{[]string{"agent", "ann", "opponent", "bob"}, []string{"ann", "bob"}},
			{[]string{"role", "buyer", "opponent", "bob"}, []string{"ann"}},
			{[]string{"role", "seller"}, []string{}},
			{[]string{"agent", "ann", "opponent", "ann"}, []string{}},
			{[]string{"ending", "error"}, []string{"cy"}},
			{[]string{"search", "SCRATCH"}, []string{"ann"}},
		} {
			b.filter(t, c.filters...)
			assert.Equal(t, c.firstSeats, b.texts(t, "#list .about + .player bdi:first-child"), c.filters)
			assert.Equal(t, []string{fmt.Sprintf("%d of 5 transcripts", len(c.firstSeats))}, b.texts(t, "#matches"), c.filters)
		}
	})

	t.Run("markup stays text", func(t *testing.T) {
		b.filter(t, "agent", hostile)
		b.do(t, openTrace)
		for _, place := range []string{
			"#theory-of-mind table", "#behavior table", ".next", ".odds", ".trace", ".flag",
			"#warnings", "#ranking", "#standings table", "#settings", ".legend", "#list", "#transcript h3", ".message", ".invalid pre", "#transcript svg",
		} {
			assert.Contains(t, strings.Join(b.texts(t, place), " "), hostile, place)
		}
		assert.Contains(t, strings.Join(b.texts(t, "#standings svg text"), " "), `"></text>`)
		assert.False(t, evaluate[bool](t, b, `"planted" in window || document.querySelector(".planted") !== null`))
	})

	t.Run("a phone need not scroll sideways", func(t *testing.T) {
		b.do(t, chromedp.EmulateViewport(390, 800), chromedp.Evaluate[chromedp.Void](`document.querySelectorAll("details").forEach(d => d.open = true)`))
		for _, agent := range []string{"ann", hostile, long} {
			b.filter(t, "agent", agent)
			assert.Zero(t, evaluate[int](t, b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`), agent)
		}
	})

	t.Run("nothing failed or was fetched", func(t *testing.T) {
		b.mu.Lock()
		defer b.mu.Unlock()
		assert.Empty(t, b.complaints)
		assert.Equal(t, []string{b.address}, b.requests)
	})

	t.Run("the policy stops a script that is not the page's", func(t *testing.T) {
		assert.False(t, evaluate[bool](t, b,
			`document.body.append(Object.assign(document.createElement("script"), {text: "window.planted = 1"})); "planted" in window`))
	})
}
