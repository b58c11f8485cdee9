package views_test

import (
	"slices"
	"testing"

	"stormtui/views"
)

func TestChineseFillsItsLinesAndKeepsMarksWithTheirWords(t *testing.T) {
	for text, want := range map[string][]string{
		"按 s 提交这个拓扑":  {"按 s 提交", "这个拓扑"},
		"提交这个拓，扑":     {"提交这个", "拓，扑"},
		"提交这个（拓扑）":    {"提交这个", "（拓扑）"},
		"提交这个worker了": {"提交这个", "worker了"},
	} {
		if got := views.Wrap(text, 10); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
