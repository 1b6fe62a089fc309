package bargain

import (
	"math"
	"math/bits"
)

// A shelf sorts a seat's deals into bins by worth, so that a search for those of some worth need not pass them all.
type shelf struct {
	starts []int32 // of each bin in places, and the end of the last
	places []int32 // in [Side.Worths]
}

const dealsToBin = 32

func (s *shelf) binOf(worth float64) int {
	last := len(s.starts) - 2
	switch {
	case worth <= 0:
		return 0
	case worth >= 1:
		return last
	}
	return int(worth * float64(last))
}

func (s *shelf) fill(worths []float64) {
	s.starts, s.places = make([]int32, 2+len(worths)/dealsToBin), make([]int32, len(worths))
	for _, worth := range worths {
		s.starts[s.binOf(worth)]++
	}
	for bin := range s.starts[1:] {
		s.starts[bin+1] += s.starts[bin]
	}
	for n, worth := range worths {
		end := &s.starts[s.binOf(worth)]
		*end--
		s.places[*end] = int32(n)
	}
}

// Band lists, in order, the positions in [Side.Worths] of the deals worth at least floor, and at most width more than
// the least of those. If none reaches floor it lists the best, and if the seat may make no deal, none.
func (s *Side) Band(floor, width float64) []int {
	worths, shelf := s.Worths(), &s.shelf
	s.shelve.Do(func() { shelf.fill(worths) })
	least := math.Inf(1)
	for bin := shelf.binOf(floor); bin < len(shelf.starts)-1 && math.IsInf(least, 1); bin++ {
		for _, n := range shelf.places[shelf.starts[bin]:shelf.starts[bin+1]] {
			if worths[n] >= floor && worths[n] < least {
				least = worths[n]
			}
		}
	}
	if math.IsInf(least, 1) {
		least = math.Inf(-1)
		for _, worth := range worths {
			least = max(least, worth)
		}
	}
	if math.IsInf(least, -1) {
		return nil
	}
	marks, count := make([]uint64, len(worths)/64+1), 0 // which puts them back in order
	for _, n := range shelf.places[shelf.starts[shelf.binOf(least)]:shelf.starts[shelf.binOf(least+width)+1]] {
		if worths[n] >= least && worths[n] <= least+width {
			marks[n/64] |= 1 << (n % 64)
			count++
		}
	}
	band := make([]int, 0, count)
	for i, word := range marks {
		for ; word != 0; word &= word - 1 {
			band = append(band, 64*i+bits.TrailingZeros64(word))
		}
	}
	return band
}
