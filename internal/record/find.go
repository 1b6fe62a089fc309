package record

import (
	"fmt"
	"strconv"
	"strings"
)

// Find returns the episode that key names, and how many the file holds. A key is an index or, failing
// that, the start of an id; an empty one names the first episode.
func Find(path, key string, warn func(string)) (found Line, total int, err error) {
	key = strings.ToLower(strings.TrimSpace(key))
	var byIndex, byID []Line // two of each are enough to tell that a key is ambiguous
	for line, err := range Read(warn, path) {
		if err != nil {
			return Line{}, 0, err
		}
		total++
		if strconv.Itoa(line.Index) == key && len(byIndex) < 2 {
			byIndex = append(byIndex, line)
		}
		if strings.HasPrefix(line.ID, key) && len(byID) < 2 {
			byID = append(byID, line)
		}
	}
	// A short number is an index that the file lacks, even if some id happens to start with it.
	matches := byIndex
	if _, err := strconv.Atoi(key); matches == nil && (err != nil || len(key) > 5) {
		matches = byID
	}
	switch {
	case total == 0:
		return Line{}, 0, fmt.Errorf("%s holds no episodes", path)
	case matches == nil:
		return Line{}, 0, fmt.Errorf("%s has no episode %q: `gym show %[1]s --list` lists them", path, key)
	case len(matches) > 1 && key != "" && matches[0].ID != matches[1].ID:
		return Line{}, 0, fmt.Errorf("%q names more than one episode, such as %s and %s: give the id", key, matches[0].ID, matches[1].ID)
	}
	return matches[0], total, nil
}
