package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	vocabulary   = 10_000
	wordsPerLine = 10
	wordsPerPass = 1_000_000

	corpusFile = "words.txt"
	countsFile = "counts.csv"
)

// corpus is the input of every word count, as how often each word is in it.
type corpus map[string]int64

// writeCorpus makes lines of ten words from a vocabulary of 10,000, the same every time.
func writeCorpus(dir string) (corpus, error) {
	random := rand.New(rand.NewPCG(1, 2))
	c := corpus{}
	var words []string
	for len(words) < vocabulary {
		word := make([]byte, 3+random.IntN(7))
		for i := range word {
			word[i] = byte('a' + random.IntN(26))
		}
		if _, taken := c[string(word)]; !taken {
			c[string(word)], words = 0, append(words, string(word))
		}
	}
	var text []byte
	for i := range wordsPerPass {
		word, separator := words[random.IntN(vocabulary)], byte(' ')
		if (i+1)%wordsPerLine == 0 {
			separator = '\n'
		}
		c[word]++
		text = append(append(text, word...), separator)
	}
	return c, os.WriteFile(filepath.Join(dir, corpusFile), text, 0o600)
}

// check holds the "word,count" rows that a run left to that many passes, and removes them.
func (c corpus) check(dir string, passes int) error {
	path := filepath.Join(dir, countsFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	got := map[string]int64{}
	for row := range strings.FieldsSeq(string(text)) {
		word, count, _ := strings.Cut(row, ",")
		if n, err := strconv.ParseInt(count, 10, 64); err == nil { // not the header
			got[word] += n
		}
	}
	for word, n := range c {
		if want := n * int64(passes); got[word] != want {
			return fmt.Errorf("counted %q %d times, and it is there %d times", word, got[word], want)
		}
	}
	if len(got) != len(c) {
		return fmt.Errorf("counted %d different words, and there are %d", len(got), len(c))
	}
	return os.Remove(path)
}

// loopCommand makes this program the plain Go loop, so that it is measured as a
// process like the others.
const loopCommand = "-plain-loop"

// plainLoop is word count as one would write it without any framework.
func plainLoop(args []string) error {
	passes, err := strconv.Atoi(strings.Join(args, " "))
	if err != nil {
		return err
	}
	counts := map[string]int64{}
	for range passes {
		if err := countFile(counts); err != nil {
			return err
		}
	}
	var rows []byte
	for word, n := range counts {
		rows = fmt.Appendf(rows, "%s,%d\n", word, n)
	}
	return os.WriteFile(countsFile, rows, 0o600)
}

func countFile(counts map[string]int64) error {
	file, err := os.Open(corpusFile)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		for word := range strings.FieldsSeq(lines.Text()) {
			counts[word]++
		}
	}
	return lines.Err()
}
