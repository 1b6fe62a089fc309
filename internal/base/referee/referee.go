// Package referee holds the limits that gym.Play enforces and the words that it records, for the code that reads its records.
package referee

import "errors"

// The limits.
const (
	TriesPerTurn    = 3
	ForfeitsPerSeat = 3
	RecordedReply   = 2000 // bytes of an invalid try; the conversation holds all of it
)

// NoPredictions is why a prediction is missing where the agent cannot make one.
const NoPredictions = "this agent makes no predictions"

// KindOf gives the kind of a gym.Outage, as the record names it, or otherwise that of any other error.
func KindOf(err error, otherwise string) string {
	var outage interface{ Kind() string }
	if errors.As(err, &outage) {
		return outage.Kind()
	}
	return otherwise
}
