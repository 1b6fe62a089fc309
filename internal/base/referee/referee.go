// Package referee holds the limits that gym.Play enforces, for the code that reads its records.
package referee

// The limits.
const (
	TriesPerTurn    = 3
	ForfeitsPerSeat = 3
	RecordedReply   = 2000 // bytes of an invalid try; the conversation holds all of it
)
