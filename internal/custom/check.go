package custom

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// A Fault is a mistake in a definition, with where it is.
type Fault struct {
	Table string // "role", "issue", "mandate", or "" for the top
	Index int
	Key   []string
	Err   error
}

func (f *Fault) Error() string { return strings.Join(f.Key, ".") + ": " + f.Err.Error() }

// refuseIf aborts the check, if bad is true, with a fault of a key in f's table.
func (f Fault) refuseIf(bad bool, key, format string, args ...any) {
	if bad {
		abort.On(&Fault{f.Table, f.Index, append(slices.Clip(f.Key), key), fmt.Errorf(format, args...)})
	}
}

var (
	plainName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	// reserved has the words that a reply's reader gives a meaning of their own.
	reserved = strings.Fields("action message terms name arguments parameters params args input " +
		"offer accept reject talk walk_away infer anticipate all")
	// IssueKeys are those of an issue's table, in which the roles' names stand too.
	IssueKeys = strings.Fields("name kind about options min max step count")
)

// DiscountRule says what a discount must be.
var DiscountRule = fmt.Sprintf("must be from %g to 1: it is the share of a score that each move leaves, so 0.98 costs 2%% a move",
	minDiscount)

// Check returns the first fault, or nil.
func (d *Definition) Check() *Fault {
	fault, _ := errors.AsType[*Fault](abort.Catch(d.check))
	return fault
}

func (d *Definition) check() {
	const mostForNoDeal = 0.99
	var top Fault
	checkName(top, d.Name, nil)
	top.refuseIf(len(d.Roles) != 2, "role", "a game has two of [[role]], and this has %d", len(d.Roles))
	top.refuseIf(len(d.Issues) == 0, "issue", "a game needs at least one [[issue]]")
	top.refuseIf(d.Discount != 0 && !(d.Discount >= minDiscount && d.Discount <= 1), "discount", "%s", DiscountRule)
	taken := slices.Clip(IssueKeys)
	for i, role := range d.Roles {
		at := Fault{Table: "role", Index: i}
		checkName(at, role.Name, taken)
		at.refuseIf(len(role.Brief) > maxBrief, "brief", "has %d bytes, and the limit is %d", len(role.Brief), maxBrief)
		role.NoDeal.check(at, "no_deal", mostForNoDeal)
		taken = append(taken, role.Name)
	}
	taken, deals, widest := []string{"messages"}, 1.0, 0
	for i, is := range d.Issues {
		at := Fault{Table: "issue", Index: i}
		checkName(at, is.Name, taken)
		is.check(at)
		for seat, interest := range is.Interests {
			at.Key = []string{d.Roles[seat].Name}
			interest.check(at, is.Terms)
		}
		deals *= is.size()
		if is.size() > d.Issues[widest].size() {
			widest = i
		}
		taken = append(taken, is.Name)
	}
	Fault{Table: "issue", Index: widest}.refuseIf(deals > MaxDeals, "name",
		"the game has %.0f deals, and the limit is %d. With its %.0f values %s is the widest issue: "+
			"use a larger step, a narrower range or fewer issues", deals, MaxDeals, d.Issues[widest].size(), d.Issues[widest].Name)
	d.checkMandates()
	for seat, role := range d.Roles {
		at, least := Fault{Table: "role", Index: seat}, secret{points: d.pointsOf(seat, func(r Range) float64 { return r[0] })}
		at.refuseIf(d.valuer(least, seat).best <= 0, "name",
			"the %s could be drawn with nothing to gain: give it a weight, and a value, that cannot be 0", role.Name)
		least.Mandate = d.mandateOf(seat, func(m Mandate, _ Terms) limit { return m.tightest() })
		at.refuseIf(d.valuer(least, seat).best <= 0, "name", "the %s's mandate could leave it nothing to gain: loosen it", role.Name)
	}
}

func checkName(at Fault, name string, taken []string) {
	isAlike := func(other string) bool { return names.Singular(other) == names.Singular(name) }
	at.refuseIf(name == "", "name", "is missing")
	at.refuseIf(!plainName.MatchString(name), "name", "must be up to 40 of the letters a to z, digits, - and _, and start with a letter")
	at.refuseIf(slices.Contains(reserved, name), "name",
		"%q has a meaning of its own in a move, as have %s: choose another", name, strings.Join(reserved, ", "))
	at.refuseIf(slices.ContainsFunc(taken, isAlike), "name", "%q is taken: choose another", name)
}

func (r Range) check(at Fault, key string, most float64) {
	at.refuseIf(r[0] > r[1], key, "the range from %g to %g is impossible: put the lower number first", r[0], r[1])
	at.refuseIf(!(r[0] >= 0 && r[1] <= most), key, "must be from 0 to %g", most)
}

func (t Terms) check(at Fault) {
	_, err := names.Match("kind", t.Kind, []string{Choice, Number, Price, Items})
	at.refuseIf(err != nil, "kind", "%w", err)
	ranged := t.Kind == Number || t.Kind == Price
	for _, field := range []struct {
		key           string
		given, needed bool
	}{
		{"options", t.Options != nil, t.Kind == Choice}, {"min", t.Min != nil, ranged}, {"max", t.Max != nil, ranged},
		{"step", t.Step != nil, t.Kind == Price}, {"count", t.Count != 0 || t.Kind == Items, t.Kind == Items},
	} {
		at.refuseIf(field.needed && !field.given, field.key, "is missing: an issue of the kind %s needs it", t.Kind)
		at.refuseIf(field.given && !field.needed, field.key, "is not for an issue of the kind %s: remove it", t.Kind)
	}
	at.refuseIf(len(t.About) > maxBrief/10, "about", "has %d bytes, and the limit is %d", len(t.About), maxBrief/10)
	at.refuseIf(t.Kind == Items && (t.Count < 1 || t.Count > MaxDeals), "count", "must be from 1 to %d", MaxDeals)
	at.refuseIf(t.Kind == Choice && (len(t.Options) < 2 || len(t.Options) > maxOptions), "options", "must be from 2 to %d", maxOptions)
	if ranged {
		t.checkRange(at)
	}
	for i, option := range t.Options {
		plain := names.Fold(option) != "" && option == quote.Inert(option) && !strings.ContainsAny(option, `"\`)
		at.refuseIf(!plain || len(option) > 60 || names.Index(names.Fold(option), t.Options) != i, "options",
			"%q must be up to 60 bytes of plain text without quotes, and differ from the others", option)
	}
}

func (t Terms) checkRange(at Fault) {
	whole := func(x float64) bool { return math.Abs(x-math.Round(x)) < 1e-6 }
	step, of := 1.0, "a whole number"
	if t.Kind == Price {
		step = *t.Step
		at.refuseIf(!(step > 0.009 && step <= maxNumber) || !whole(100*step), "step", "must be whole cents, from 0.01 up")
		of = fmt.Sprintf("a multiple of the step, %g,", step)
	}
	for i, end := range []float64{*t.Min, *t.Max} {
		key := []string{"min", "max"}[i]
		at.refuseIf(!(end >= 0 && end <= maxNumber) || !whole(end/step), key, "must be %s from 0 to %.0f", of, maxNumber)
	}
	at.refuseIf(*t.Min >= *t.Max, "max", "the range from %g to %g is impossible: max must be above min", *t.Min, *t.Max)
}

func (in Interest) check(at Fault, t Terms) {
	ranged := t.Kind == Number || t.Kind == Price
	at.refuseIf(ranged && in.Wants != "low" && in.Wants != "high", "wants", `must be "low" or "high"`)
	at.refuseIf(!ranged && in.Wants != "", "wants", "is only for a number or a price: remove it")
	at.refuseIf(t.Kind == Choice && len(in.Values) != len(t.Options), "values",
		"needs one for each of the %d options, and has %d", len(t.Options), len(in.Values))
	at.refuseIf(t.Kind != Choice && in.Values != nil, "values", "is only for a choice: remove it")
	for _, value := range in.Values {
		value.check(at, "values", 1)
	}
	in.Weight.check(at, "weight", maxNumber)
}
