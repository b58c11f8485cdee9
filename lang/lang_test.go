package lang

import (
	"fmt"
	"strings"
	"testing"
)

func use(t *testing.T, name string) {
	t.Helper()
	if err := Use(name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { inUse.Store(nil) })
}

func TestTheFlagWinsOverTheLocale(t *testing.T) {
	for _, c := range []struct{ flag, all, messages, lang, want string }{
		{"", "", "", "zh_CN.UTF-8", Chinese},
		{"", "", "zh_SG", "en_US.UTF-8", Chinese},
		{"", "C", "zh_CN", "zh_CN", English},
		{"", "", "", "de_DE.UTF-8", English},
		{"en", "zh_CN.UTF-8", "", "", English},
		{"zh-Hans", "C", "", "", Chinese},
	} {
		t.Setenv("LC_ALL", c.all)
		t.Setenv("LC_MESSAGES", c.messages)
		t.Setenv("LANG", c.lang)
		use(t, c.flag)
		if Current() != c.want {
			t.Errorf("%+v gives %s", c, Current())
		}
	}
	if err := Use("fr"); err == nil || !strings.Contains(err.Error(), "en or zh") {
		t.Errorf("fr: %v", err)
	}
}

func TestPatternsKeepUsersWords(t *testing.T) {
	use(t, Chinese)
	for english, want := range map[string]string{
		"3 needed, 1,200 free in the cluster": "需要 3 个，集群中空闲 1,200 个",
		"1 task on 2 workers":                 "1 个 task，分布在 2 个 worker 上",
		"fewest order tasks on the host":      "该机器上 order 的 task 最少",
		"fewest 100%d tasks on the host":      "该机器上 100%d 的 task 最少",
		"3 needed, 4 free on the moon":        "3 needed, 4 free on the moon",
		"100% unknown":                        "100% unknown",
	} {
		if got := Text(english); got != want {
			t.Errorf("%q gives %q, want %q", english, got, want)
		}
	}
}

// TestEveryEntryIsReachedAndWhole fills each pattern in, and wants its own translation with every argument.
func TestEveryEntryIsReachedAndWhole(t *testing.T) {
	entries, err := readEntries(Chinese)
	if err != nil {
		t.Fatal(err)
	}
	c := chinese()
	for key := range entries {
		var args []any
		english := verb.ReplaceAllStringFunc(strings.ReplaceAll(key, "(s)", "s"), func(v string) string {
			sample := fmt.Sprint(7001 + len(args))
			if v == "%v" {
				sample += " tasks"
				args = append(args, c.search(sample))
			} else {
				args = append(args, sample)
			}
			return sample
		})
		got := c.translate(english)
		if got != c.printer.Sprintf(key, args...) || strings.Contains(got, "%!") {
			t.Errorf("%q gives %q", english, got)
		}
		for _, arg := range args {
			if !strings.Contains(got, arg.(string)) {
				t.Errorf("%q loses %s: %q", english, arg, got)
			}
		}
	}
}
