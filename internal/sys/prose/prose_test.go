package prose_test

import (
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

func TestAListReadsAsPartOfASentence(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{prose.And([]int{}), "none"},
		{prose.And([]int{1}), "1"},
		{prose.And([]int{1, 2}), "1 and 2"},
		{prose.Or([]int{1, 2, 3}), "1, 2 or 3"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
