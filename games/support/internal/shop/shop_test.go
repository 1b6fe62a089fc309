package shop

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestDaysAreTheCalendars(t *testing.T) {
	for day := range Day(3000) {
		require.Equal(t, time.Date(firstYear, 1, 1+int(day), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), day.String())
		require.Equal(t, day, Date(day.Date()))
	}
}

func TestAWorldOfAnySeedIsConsistent(t *testing.T) {
	for seed := range uint64(3) {
		w := Generate(seed)
		text, err := json.Marshal(w)
		require.NoError(t, err)
		kinds, records := 0, 0
		for _, list := range gjson.ParseBytes(text).ForEach {
			if list.IsArray() && len(list.Array()) > 0 {
				kinds, records = kinds+1, records+len(list.Array())
			}
		}
		assert.Equal(t, 14, kinds)
		assert.Greater(t, records, 2500)
		for _, o := range w.Orders {
			var total Cents
			for _, item := range o.Items {
				total += item.Paid
				require.Equal(t, w.Product[item.ProductID].Name, item.Name)
				require.True(t, item.Paid > 0 && item.Paid%100 == 0 && (item.Refunded == nil || o.Status == Delivered && *item.Refunded <= item.Paid))
			}
			require.Equal(t, total, o.Total)
			require.NotNil(t, w.Customer[o.CustomerID])
			s := w.ShipmentOf[o.ID]
			require.Equal(t, o.Status == Shipped || o.Status == Delivered, s != nil)
			require.Equal(t, o.Status == Delivered, o.Delivered != nil || s != nil && s.Scanned != nil)
			if o.Status == Delivered {
				require.True(t, slices.IsSorted([]Day{o.Placed, s.Shipped, DeliveryDate(o, *s), Today}))
			}
		}
		for _, ticket := range w.Tickets {
			require.True(t, ticket.OrderID == "" || w.Order[ticket.OrderID].CustomerID == ticket.CustomerID && Day(ticket.Opened/24) > w.Order[ticket.OrderID].Placed)
			require.True(t, ticket.Opened < Now && (ticket.Answered == nil || ticket.Opened < *ticket.Answered && *ticket.Answered <= Now))
			require.True(t, ticket.Answered != nil || ticket.Status == Open)
		}
		for _, machine := range w.BuildsOf[""] {
			require.Empty(t, Broken(w.Parts(machine.Parts)))
		}
		for _, s := range w.Inventory {
			require.GreaterOrEqual(t, Available(s), 0)
		}
	}
}

func TestThePoliciesGiveWhatTheirWordsSay(t *testing.T) {
	p := Policy{
		Returns: []ReturnTerms{{GPU, 14, 15}}, Warranties: []Warranty{{GPU, 2}}, Tiers: []Tier{{"silver", 0, 7, false, 200}, {"gold", 0, 15, true, 300}},
		ServiceLevels: []ServiceLevel{{"silver", map[string]int{"high": 18}}},
	}
	silver, gold, card := Customer{Tier: "silver"}, Customer{Tier: "gold"}, Product{Category: GPU, Price: 300_00}
	assert.Equal(t, "2026-06-10", p.LastReturnDay(silver, card, Date(2026, 5, 20)).String())
	assert.Equal(t, "$424.15", p.Refund(silver, card, 499_00, true).String())
	assert.Equal(t, "$499.00", p.Refund(silver, card, 499_00, false).String())
	assert.Equal(t, "$499.00", p.Refund(gold, card, 499_00, true).String())
	assert.Equal(t, "2025-11-30", p.LastCoveredDay(card, Date(2023, 11, 30)).String())
	assert.Equal(t, []int{0, 0, 150, 200}, []int{p.LatePoints(silver, -1), p.LatePoints(silver, 0), p.LatePoints(silver, 3), p.LatePoints(silver, 5)})
	assert.Equal(t, "2026-06-16 06:00", p.ResponseDue(silver, Ticket{Opened: Now, Priority: "high"}).String())
	assert.Empty(t, Promotion{Category: GPU, MinPrice: 300_00, MinTier: "silver", Starts: Today, Ends: Today}.Obstacles(silver, card))
	assert.Equal(t, []string{NotRunning, WrongCategory, PriceTooLow, TierTooLow},
		Promotion{Category: CPU, MinPrice: 301_00, MinTier: "gold", Ends: Today - 1}.Obstacles(silver, card))
}

func TestEachRuleOfCompatibilityHoldsToItsLimit(t *testing.T) {
	build := func() []Product {
		return []Product{
			{ID: "a", Category: CPU, Socket: "AM5", Draw: 100},
			{ID: "b", Category: Motherboard, Socket: "AM5", MemoryType: "DDR5", Slots: 2, FormFactor: "ATX"},
			{ID: "c", Category: Memory, MemoryType: "DDR5", Sticks: 2},
			{ID: "d", Category: GPU, Draw: 300, Length: 300},
			{ID: "e", Category: PSU, Supply: 600},
			{ID: "f", Category: Case, FormFactors: []string{"ATX"}, MaxLength: 300, MaxHeight: 150},
			{ID: "g", Category: Cooler, Sockets: []string{"AM5"}, Height: 150},
		}
	}
	assert.Empty(t, Broken(build()))
	assert.Empty(t, Broken(build()[1:4]))
	for _, c := range []struct {
		rule  string
		spoil func([]Product)
	}{
		{"socket", func(p []Product) { p[1].Socket = "AM4" }},
		{"memory", func(p []Product) { p[2].MemoryType = "DDR4" }},
		{"memory", func(p []Product) { p[2].Sticks = 4 }},
		{"power", func(p []Product) { p[3].Draw++ }},
		{"form_factor", func(p []Product) { p[5].FormFactors = []string{"Mini-ITX"} }},
		{"gpu_length", func(p []Product) { p[3].Length++ }},
		{"cooler", func(p []Product) { p[6].Height++ }},
		{"cooler", func(p []Product) { p[6].Sockets = []string{"AM4"} }},
	} {
		parts := build()
		c.spoil(parts)
		assert.Equal(t, []string{c.rule}, Broken(parts))
	}
}

func TestASearchGivesTenAndDoesNotSayThatThereAreMore(t *testing.T) {
	store := NewStore(Generate(0))
	var seen []string
	for page, want := range []int{10, 10, 6, 0} {
		call, err := Prepare("search_products", []byte(encode(map[string]any{"Category": "GPU", "page": page + 1})))
		require.NoError(t, err)
		result := gjson.Parse(store.Run(call))
		assert.Equal(t, `["results"]`, result.Get("@keys").Raw)
		assert.Len(t, result.Get("results").Array(), want)
		for _, id := range result.Get("results.#.product_id").Array() {
			seen = append(seen, id.Str)
		}
	}
	assert.Len(t, slices.Compact(seen), productsInCategory)
}
