package report

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
)

func sampledIDs(r *Report) (ids []string) {
	for _, s := range r.Detail.Sample {
		ids = append(ids, s.ID)
	}
	return ids
}

func TestTheSampleFavoursWhatWentWrongAndFillsItsRoom(t *testing.T) {
	flagged := func(seat int, kind string) func(*gym.Episode) {
		return func(e *gym.Episode) {
			e.Turns = []gym.Turn{{Seat: seat, Action: "talk", Flags: []gym.Flag{{Kind: kind}}}}
		}
	}
	troubles := []func(*gym.Episode){
		flagged(0, gym.FlagLeak), flagged(0, gym.FlagFalseClaim), failed,
		func(e *gym.Episode) { e.Seats[0].Breach = true }, func(e *gym.Episode) { e.End = gym.EndWalkAway },
	}
	var all []*gym.Episode
	var rare []string
	for i := range 5000 {
		all = append(all, episode("a", "dond", i, 0.5, flagged(1, gym.FlagLeak))) // the opponent's leaks are not sought
		if i < 20*len(troubles) {
			troubles[i%len(troubles)](all[i])
			rare = append(rare, all[i].ID)
		}
	}
	ids := sampledIDs(reportOn(t, Options{Detail: true}, all...))
	require.Len(t, ids, MaxSample)
	assert.Subset(t, ids[:110], rare)

	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	assert.Equal(t, ids, sampledIDs(reportOn(t, Options{Detail: true}, all...)))
	assert.Len(t, reportOn(t, Options{Detail: true}, all[:900]...).Detail.Sample, 900)
}

func TestOneAgentOfARoundRobin(t *testing.T) {
	var all []*gym.Episode
	for i := range 8 {
		all = append(all, episode("a", "dond", i/2, 0.7, func(e *gym.Episode) {
			e.ID, e.Run.Settings, e.Seats[1].Trainee = fmt.Sprint(i), []byte(`{"tournament":"round_robin"}`), true
			if i%2 == 1 {
				slices.Reverse(e.Seats)
				e.Seats[0].Role, e.Seats[1].Role = "first", "second"
			}
		}))
	}
	r := reportOn(t, Options{Agents: []string{"rival"}, Detail: true}, all...)
	assert.Equal(t, []string{"rival"}, r.Agents)
	assert.Empty(t, r.Ratings)
	require.Len(t, r.HeadToHead, 1)
	assert.Equal(t, []any{"a", 4, 0.0}, []any{r.HeadToHead[0].Opponent, r.HeadToHead[0].Pairs, *r.HeadToHead[0].WinRate})
	assert.Len(t, r.Detail.Sample, 8)
	assert.Len(t, reportOn(t, Options{Detail: true}, all...).Detail.Sample, 8, "once each, though both seats are under test")
}

func TestTheLeaderOfEachGame(t *testing.T) {
	var all []*gym.Episode
	for i := range 30 {
		noise := float64(i%3) / 100
		all = append(all, episode("a", "dond", i, 0.9+noise, inPool), episode("b", "dond", i, 0.2, inPool),
			episode("a", "job", i, 0.4+noise, inPool), episode("b", "job", i, 0.6, inPool),
			episode("a", "casino", i, 0.5+10*noise, inPool), episode("b", "casino", i, 0.59, inPool))
	}
	assert.Equal(t, [][]string{
		{"dond", "a", "0.910", "b", "0.200", "yes"}, {"casino", "a", "0.600", "b", "0.590", "no"}, {"job", "b", "0.600", "a", "0.410", "yes"},
	}, reportOn(t, Options{}, all...).LeadersTable().Rows)
}
