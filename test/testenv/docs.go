package testenv

import (
	"strings"
	"testing"
)

// CodeBlock returns the first fenced block of a manual page that holds the marker, so that a test can run the manual's own example.
func CodeBlock(t testing.TB, page, marker string) string {
	t.Helper()
	for i, piece := range strings.Split(ReadFile(t, ProjectDir(), page), "```") {
		if _, block, _ := strings.Cut(piece, "\n"); i%2 == 1 && strings.Contains(block, marker) {
			return block
		}
	}
	t.Fatalf("%s has no code block with %q", page, marker)
	return ""
}
