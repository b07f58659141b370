package service

import "context"

// Searcher looks into the index that a hook keeps.
type Searcher interface {
	// Search embeds the question through the hook's gateway, so it spends quota.
	Search(ctx context.Context, request SearchRequest) (SearchResult, error)
}

// SearchRequest is a question for one hook's index.
type SearchRequest struct {
	Project  string `json:"-"`
	Hook     string `json:"-"`
	Question string `json:"question"`
	// Limit is how many matches to return. Zero means DefaultMatches.
	Limit int `json:"limit,omitempty"`
}

// The bounds of a search.
const (
	DefaultMatches   = 5
	MaxMatches       = 100
	MaxQuestionBytes = 8000
)

// SearchResult lists the nearest chunks, the best first.
type SearchResult struct {
	Model string `json:"model"`
	// Commit is what the index equals. It is empty while an update is unfinished.
	Commit  string  `json:"commit"`
	Matches []Match `json:"matches"`
}

// Match is a chunk of a file.
type Match struct {
	Path      string `json:"path"`
	FirstLine int    `json:"first_line"`
	LastLine  int    `json:"last_line"`
	// Score is the cosine similarity to the question: at most 1.
	Score float64 `json:"score"`
	Text  string  `json:"text"`
}
