package command

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// Rate gives the program an episode, and returns its number for each seat.
func (a *Agent) Rate(ctx context.Context, e *gym.Episode) ([]float64, error) {
	request, err := record.Encode(e)
	if err != nil {
		return nil, err
	}
	p, _, err := a.seat()
	if err != nil {
		return nil, err
	}
	defer a.release(p)
	line, err := p.ask(ctx, request, a.Timeout, func(line string) bool { return numbersIn(line, len(e.Seats)) != nil })
	if err != nil {
		return nil, err
	}
	numbers := numbersIn(line, len(e.Seats))
	if numbers == nil {
		example, _ := json.Marshal(slices.Repeat([]float64{0.5}, len(e.Seats)))
		return nil, fmt.Errorf("the program wrote %.200q, and must write a finite number for each seat, as in %s", line, example)
	}
	return numbers, nil
}

// numbersIn returns nil unless the line is a list of n numbers. JSON has only finite ones, but would read null as 0.
func numbersIn(line string, n int) (numbers []float64) {
	var given []*float64
	if json.Unmarshal([]byte(line), &given) != nil || len(given) != n || slices.Contains(given, nil) {
		return nil
	}
	for _, number := range given {
		numbers = append(numbers, *number)
	}
	return numbers
}
