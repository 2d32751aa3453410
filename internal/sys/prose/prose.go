// Package prose puts values into the sentences of messages.
package prose

import (
	"fmt"
	"strings"
)

// And lists items as in "a, b and c".
func And[T any](items []T) string { return list(items, " and ") }

// Or lists items as in "a, b or c".
func Or[T any](items []T) string { return list(items, " or ") }

func list[T any](items []T, beforeLast string) string {
	if len(items) == 0 {
		return "none"
	}

	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}

	last := len(texts) - 1
	if last == 0 {
		return texts[0]
	}
	return strings.Join(texts[:last], ", ") + beforeLast + texts[last]
}
