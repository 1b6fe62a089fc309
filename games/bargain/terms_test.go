package bargain_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/calendar"
	"github.com/socialrl-gym/socialrl/games/dond"
	"github.com/socialrl-gym/socialrl/games/job"
	"github.com/socialrl-gym/socialrl/gym"
)

const refused = -1

// valueOf returns the one value that a side reads in the terms, or refused.
func valueOf(side *bargain.Side, terms string) int64 {
	deal, err := side.Parse([]byte(terms))
	if err != nil {
		return refused
	}
	return deal[0]
}

func TestPrices(t *testing.T) {
	side := &bargain.Side{Issues: []bargain.Issue{bargain.PriceOf(20_00, 10_00)}}
	for price, cents := range map[string]int64{
		`0.01`: 1, `2000`: 2000_00, `19.99`: 19_99, `0.29`: 29, `1.1`: 1_10, `4.994`: 4_99, `4.996`: 5_00, `1e2`: 100_00,
		`"7"`: 7_00, `"$1,200.50"`: 1200_50, `" 7 dollars"`: 7_00, `"USD 7"`: 7_00, `".5"`: 50,
		`0`: refused, `0.004`: refused, `-5`: refused, `2000.01`: refused, `1e308`: refused, `1e999`: refused, `NaN`: refused,
		`"5,50"`: refused, `"5-6"`: refused, `"-5"`: refused, `"5k"`: refused, `"€5"`: refused, `""`: refused, `"$"`: refused,
		`true`: refused, `null`: refused, `[5]`: refused, `5,"price":6`: refused, `5,"tip":1`: refused, `5,"price`: refused,
	} {
		assert.Equal(t, cents, valueOf(side, `{"price":`+price+`}`), price)
	}
	assert.Nil(t, side.Worths(), "prices are never enumerated")
}

func TestSlots(t *testing.T) {
	side := calendar.Game.Draw(gym.Test, 0, 0).(*bargain.Table).Side(0)
	for slot, index := range map[string]int64{
		`"08:00"`: 0, `"18:00"`: 10, `"9:00"`: 1, `9`: 1, `"9 AM"`: 1, `"12pm"`: 4, `"2:00 p.m."`: 6, `"14:00:00"`: 6, `"09:00-10:00"`: 1,
		`"07:00"`: refused, `"19:00"`: refused, `"09:30"`: refused, `2`: refused, `"12 am"`: refused, `"9 pm"`: refused,
		`"09:00-11:00"`: refused, `"morning"`: refused, `""`: refused,
	} {
		assert.Equal(t, index, valueOf(side, `{"slot":`+slot+`}`), slot)
	}
}

func TestShares(t *testing.T) {
	side := &bargain.Side{Seat: 1, Issues: []bargain.Issue{bargain.ShareOf("hats", 3)}}
	for terms, seat0Gets := range map[string]int64{
		`{"hats":0}`: 3, `{"hats":3}`: 0, `{"Hat":"1"}`: 2, `{"hats":2.0}`: 1,
		`{"hats":4}`: refused, `{"hats":-1}`: refused, `{"hats":1.5}`: refused, `{}`: refused, `{"hats":1,"hat":2}`: refused,
	} {
		assert.Equal(t, seat0Gets, valueOf(side, terms), terms)
	}
}

func TestTermsReadBackAsTheyWereWritten(t *testing.T) {
	for _, game := range games.Default() {
		for seat := range 2 {
			side := game.Draw(gym.Val, 0, 0).(*bargain.Table).Side(seat)
			var deals []bargain.Deal
			for n := range side.Worths() {
				deals = append(deals, side.Deal(n))
			}
			if price := side.Issues[0]; price.Kind == bargain.Price {
				for n := range int64(1000) {
					deals = append(deals, bargain.Deal{price.Min + n}, bargain.Deal{price.Max - n})
				}
			}
			for _, deal := range deals {
				got, err := side.Parse(side.Terms(deal))
				require.NoError(t, err)
				require.Equal(t, deal, got)
			}
		}
	}
}

func TestCentsAreWrittenAsDollars(t *testing.T) {
	for cents, text := range map[bargain.Cents]string{0: "$0", 7: "$0.07", 42_00: "$42", 42_50: "$42.50", -1_05: "-$1.05"} {
		assert.Equal(t, text, cents.String())
		data, err := json.Marshal(cents)
		require.NoError(t, err)
		var back bargain.Cents
		require.NoError(t, json.Unmarshal(data, &back))
		assert.Equal(t, cents, back)
	}
	assert.ErrorContains(t, json.Unmarshal([]byte("1e30"), new(bargain.Cents)), "out of range")
}

// FuzzTerms holds the quick way of reading terms to the general one, which a leading space forces.
func FuzzTerms(f *testing.F) {
	f.Add(`{"books":1,"hats":0,"balls":1}`)
	f.Add(`{"books":01,"hats":"$2","Ball":1e0}`)
	sides := []*bargain.Side{dond.Game.Draw(gym.Train, 0, 0).(*bargain.Table).Side(1), job.Game.Draw(gym.Train, 0, 0).(*bargain.Table).Side(0)}
	f.Add(string(sides[1].Terms(sides[1].Deal(5000))))
	f.Fuzz(func(t *testing.T, terms string) {
		for _, side := range sides {
			quick, _ := side.Parse([]byte(terms))
			general, _ := side.Parse([]byte(" " + terms))
			require.Equal(t, general, quick)
		}
	})
}
