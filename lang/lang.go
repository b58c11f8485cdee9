// Package lang puts the program's words into the user's language. It serves the
// application and is not a stable API.
//
// The engine and the screens write English, which is also what JSON and the store
// hold. Text is translated only where it is shown, so a reason that another process
// wrote to ZooKeeper is translated like any other. A catalogue entry is a whole text,
// or a pattern for one:
//
//	"%d needed, %d free %v": 需要 %v 个，%[3]v空闲 %[2]v 个
//	"in the cluster": 集群中
//
// turns "3 needed, 12 free in the cluster" into "需要 3 个，集群中空闲 12 个". In a
// pattern %d is a number, %s is text that stays as it is, such as a user's name for
// something, and %v is text with an entry of its own. "(s)" is a plural ending.
package lang

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
)

// The languages, as --lang and lesson files name them.
const (
	English = "en"
	Chinese = "zh"
)

// All lists the languages.
func All() []string { return []string{English, Chinese} }

// inUse is nil for English. Like the locale, it belongs to the whole process.
var inUse atomic.Pointer[catalogue]

// Use sets the language: en, zh, a locale's name such as zh_CN.UTF-8, or "" for the user's locale.
func Use(name string) error {
	chosen := base(cmp.Or(name, os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"), systemLocale()))
	switch {
	case chosen == Chinese:
		inUse.Store(chinese())
	case chosen == English || name == "":
		inUse.Store(nil)
	default:
		return fmt.Errorf("no language %q: choose %s", name, strings.Join(All(), " or "))
	}
	return nil
}

func base(locale string) string {
	if end := strings.IndexAny(locale, "_-.@"); end >= 0 {
		locale = locale[:end]
	}
	return strings.ToLower(locale)
}

// Current returns the language in use.
func Current() string {
	if inUse.Load() == nil {
		return English
	}
	return Chinese
}

// Text returns english in the language in use, or as it is if it has no entry.
// Give it the program's own words, never a name that the user chose.
func Text(english string) string {
	if c := inUse.Load(); c != nil {
		return cmp.Or(c.translate(english), english)
	}
	return english
}

// Textf is Text of a formatted text.
func Textf(format string, args ...any) string { return Text(fmt.Sprintf(format, args...)) }

// Translatable reports whether every language has an entry for english.
func Translatable(english string) bool { return english == "" || chinese().translate(english) != "" }

// Shown returns the recent translations of the texts that contain english.
func Shown(english string) []string {
	if c := inUse.Load(); c != nil {
		return c.recentWith(english)
	}
	return nil
}

// Title is Text for a pane's title, which may instead be a name that the user
// chose. Ours start with a capital, and the catalogue's other words never match.
func Title(english string) string {
	if english == "" || english[0] < 'A' || english[0] > 'Z' {
		return english
	}
	return Text(english)
}
