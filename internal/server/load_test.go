//go:build long

package server

import (
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
)

// These tests count the whole process's goroutines and memory, so they do not run beside the others.

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // which empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// leavesNothing runs a round twice, since the first fills caches and tables that stay.
func leavesNothing(t *testing.T, r *running, round func()) {
	t.Helper()
	r.call(t, "GET", "/health", "")
	goroutines := runtime.NumGoroutine()
	var heaps []int64
	for range 2 {
		round()
		r.settle(t)
		require.Eventually(t, func() bool { return runtime.NumGoroutine() <= goroutines+1 }, time.Minute, 10*time.Millisecond) // and this one
		heaps = append(heaps, liveHeap())
	}
	assert.Less(t, heaps[1]-heaps[0], int64(500<<10), "one session in play takes over 10 KB")
}

func TestAThousandSessionsAtOnceAllFinish(t *testing.T) {
	const sessions = 1000
	r := start(t, "")
	leavesNothing(t, r, func() {
		callers, openings := make([]caller, sessions), make([]gjson.Result, sessions)
		for i := range callers {
			callers[i] = r.dial(t)
			openings[i] = callers[i].ask("reset", nil)
		}
		var playing sync.WaitGroup
		for i, c := range callers {
			playing.Go(func() {
				defer c.CloseNow()
				assert.Equal(t, gjson.Number, c.haggle(openings[i]).Get("reward").Type)
			})
		}
		playing.Wait()
	})
	episodes := r.logged(t)
	require.Len(t, episodes, 2*sessions)
	for _, e := range episodes {
		require.Equal(t, gym.StatusOK, e.Status)
	}
}

func TestClientsThatVanishLeaveNothing(t *testing.T) {
	const sessions = 300
	r := start(t, "")
	leavesNothing(t, r, func() {
		for i := range sessions {
			c := r.dial(t)
			if c.ask("reset", nil); i%2 == 0 {
				c.write("step", object{"text": "hello"})
			}
			require.NoError(t, c.CloseNow())
		}
	})
	assert.Len(t, r.logged(t), 2*sessions)
}

func TestClientsThatStallLeaveNothing(t *testing.T) {
	r := start(t, "", func(o *Options) { o.Idle = 2 * time.Second })
	leavesNothing(t, r, func() {
		for i := range 120 {
			c := r.dial(t)
			defer c.CloseNow()
			switch i % 3 {
			case 0: // says nothing more
				c.write("reset", nil)
			case 1: // stops in the middle of a frame
				c.write("reset", nil)
				part, err := c.Writer(t.Context(), 1)
				require.NoError(t, err)
				_, err = part.Write([]byte(strings.Repeat(" ", 20000)))
				require.NoError(t, err)
			case 2: // asks for more than the connection holds, and never reads
				c.write("reset", nil)
				c.write("step", object{"text": walk + strings.Repeat(" ", 50000)})
				for range 20 {
					c.write("state", nil)
				}
			}
		}
		r.settle(t)
	})
}
