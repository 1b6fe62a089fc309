//go:build unix

// Command bench measures the gym beside its peers and its released version, and prints the ratios. `make bench` runs it,
// and docs/results.md says what each row does.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/output/display"
)

// rounds is how often the gym and a peer take turns, so that a busy spell of the machine hits both.
const rounds = 5

type bench struct {
	gym, released string // binaries
	python, dir   string
	each          time.Duration // for one side in one round
	rows          [][]string
}

func main() {
	b := &bench{}
	flag.StringVar(&b.gym, "gym", "bin/gym", "the binary")
	flag.StringVar(&b.released, "released", "bin/released/gym-v1", "the released binary, in the folder of its source")
	flag.StringVar(&b.python, "python", ".venv-peers/bin/python", "a Python that has the peers")
	flag.DurationVar(&b.each, "time", time.Second, "for each side of a comparison with a peer, in each round")
	episodes := flag.Int("episodes", 1_000_000, "of the large run, which takes about 5 kB of disk each")
	only := flag.String("only", "peers,calls,rules,overlap,files,scale", "the parts to run")
	flag.Parse()
	err := abort.Catch(func() { b.run(strings.Split(*only, ","), *episodes) })
	fmt.Print(display.Table([]string{"work", "gym", "peer", "result", "target", "met"}, b.rows, 1))
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(only []string, episodes int) {
	b.dir = abort.Must(os.MkdirTemp("", "gym-bench"))
	defer os.RemoveAll(b.dir)
	parts := map[string]func(){
		"peers": b.peers, "calls": b.calls, "rules": b.rules, "overlap": b.overlap,
		"files": b.files, "scale": func() { b.scale(episodes) },
	}
	for _, name := range only {
		abort.If(parts[name] == nil, "-only takes peers, calls, rules, overlap, files and scale, and not %q", name)
		parts[name]()
	}
}

func (b *bench) report(work, ours, theirs, result, target string, met bool) {
	log.Println(work+":", result)
	b.rows = append(b.rows, []string{work, ours, theirs, result, target, map[bool]string{true: "yes", false: "NO"}[met]})
}

// inTurns takes each measure once a round, and returns each one's values.
func inTurns(rounds int, measures ...measure) [][]float64 {
	values := make([][]float64, len(measures))
	for range rounds {
		for i, take := range measures {
			values[i] = append(values[i], take())
		}
	}
	return values
}

// ratios are those of each round.
type ratios []float64

func ratiosOf(a, b []float64) ratios { return floats.DivTo(make([]float64, len(a)), a, b) }

func (r ratios) String() string {
	return fmt.Sprintf("%.2fx (%.2f to %.2f)", median(r), slices.Min(r), slices.Max(r))
}

func (b *bench) peers() {
	for _, c := range []struct {
		work, peer, unit string
		target           float64
		now, released    measure
	}{
		{"dond, random moves", "openspiel", "moves/s", 0.5, b.moves(".", "RandomMoves"), b.moves(filepath.Dir(b.released), "RandomMoves")},
		{"dond, with text", "textarena", "moves/s", 5, b.moves(".", "TextMoves"), b.moves(filepath.Dir(b.released), "TextMoves")},
		{"job, two boulware", "negmas", "episodes/s", 200, b.jobEpisodes(b.gym), b.jobEpisodes(b.released)},
	} {
		rates := inTurns(rounds, c.now, func() float64 { return b.peer(c.peer) }, c.released)
		rate := func(rounds []float64) string { return fmt.Sprintf("%.0f %s", median(rounds), c.unit) }
		now, before, peer := ratiosOf(rates[0], rates[1]), ratiosOf(rates[2], rates[1]), fmt.Sprintf("%s %.1f", c.peer, median(rates[1]))
		b.report(c.work, rate(rates[0]), peer, now.String(), fmt.Sprint(c.target, "x"), median(now) >= c.target)
		floor := median(before) - (slices.Max(before) - slices.Min(before))
		b.report("  as released", rate(rates[2]), peer, before.String(), fmt.Sprintf("now above %.2fx", floor), median(now) >= floor)
	}
}

func (b *bench) peer(name string) float64 {
	cmd := exec.Command(b.python, "bench/peers.py", name, fmt.Sprint(b.each.Seconds()))
	cmd.Stderr = os.Stderr
	rate, err := cmd.Output()
	abort.If(err != nil, "%s: %w", name, err)
	return abort.Must(strconv.ParseFloat(strings.TrimSpace(string(rate)), 64))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
