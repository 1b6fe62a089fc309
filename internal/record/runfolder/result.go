package runfolder

import "path/filepath"

// A Result is how one seed's checkpoint of a stage did in each test episode.
type Result struct {
	Version int                   `json:"version"`
	Games   map[string]TestScores `json:"games"`
}

// TestScores are those of one game. Two with the same Conditions pair up by position, wherever their scenarios agree.
type TestScores struct {
	Conditions string     `json:"conditions"` // a hash of the rules, the seed, the move limit, the opponents and the judge
	Scenarios  []uint64   `json:"scenarios"`
	Utilities  []*float64 `json:"utilities"` // nil for an error
}

func resultPath(dir, stage string) string { return filepath.Join(dir, "results", stage+".json") }

// WriteResult replaces a stage's result.
func WriteResult(dir, stage string, result Result) error {
	result.Version = version
	return WriteJSON(resultPath(dir, stage), result)
}

// ReadResult reads a stage's result.
func ReadResult(dir, stage string) (Result, error) {
	return readVersioned[Result](resultPath(dir, stage))
}
