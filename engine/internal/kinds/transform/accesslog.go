package transform

import "strings"

// combinedLog is nginx's and Apache's default; their shorter common format fits it too.
const combinedLog = `^(?P<client>\S+) \S+ (?P<user>\S+) \[(?P<time:time>[^\]]+)\] ` +
	`"(?:(?P<method>[A-Z]+) (?P<url>(?P<path>[^ ?"]*)(?:[^ "\\]|\\.)*)(?: (?P<protocol>[^"]*))?|(?:[^"\\]|\\.)*)" ` +
	`(?P<status:int>\d{3}) (?P<bytes:int>\d+|-)(?: "(?P<referer>(?:[^"\\]|\\.)*)" "(?P<agent>(?:[^"\\]|\\.)*)")?`

// logScanner finds the groups of combinedLog in a usual line, many times faster
// than the pattern does. Lines with an escape or a broken request are left to the pattern.
type logScanner struct {
	line string
	at   int
	// spans are as the pattern's: the start and end of the match, and then of each group.
	spans  []int
	failed bool
}

// scan returns nil for a line that it leaves to the pattern. The next call reuses the result.
func (s *logScanner) scan(line string) []int {
	*s = logScanner{line: line, spans: append(s.spans[:0], 0, len(line)), failed: strings.IndexByte(line, '\\') >= 0}
	s.group(s.run('!', 0xff, " ")) // client
	s.run('!', 0xff, " ")
	s.group(s.run('!', 0xff, " [")) // user
	from, to := s.until(`] "`)
	s.failed = s.failed || from == to
	s.group(from, to) // time
	s.group(s.run('A', 'Z', " "))
	s.target(s.until(`" `))
	from, to = s.run('0', '9', " ")
	s.failed = s.failed || to-from != 3
	s.group(from, to) // status
	if s.take("-") {
		s.group(s.at-1, s.at)
	} else {
		s.group(s.run('0', '9', ""))
	}
	if s.take(` "`) {
		s.group(s.until(`" "`)) // referer
		s.group(s.until(`"`))   // agent
	} else {
		s.group(-1, -1)
		s.group(-1, -1)
	}
	if s.failed {
		return nil
	}
	return s.spans
}

// target notes the URL, its path and the protocol.
func (s *logScanner) target(from, to int) {
	url, _, hasProtocol := strings.Cut(s.line[from:to], " ")
	path, _, _ := strings.Cut(url, "?")
	s.group(from, from+len(url))
	s.group(from, from+len(path))
	if hasProtocol {
		s.group(from+len(url)+1, to)
	} else {
		s.group(-1, -1)
	}
}

func (s *logScanner) group(from, to int) { s.spans = append(s.spans, from, to) }

func (s *logScanner) take(text string) bool {
	found := strings.HasPrefix(s.line[s.at:], text)
	if found {
		s.at += len(text)
	}
	return found
}

// run passes one or more bytes in a range, and what must follow them.
func (s *logScanner) run(lowest, highest byte, then string) (from, to int) {
	from, to = s.at, s.at
	for to < len(s.line) && s.line[to]-lowest <= highest-lowest {
		to++
	}
	s.at = to
	s.failed = !s.take(then) || from == to || s.failed
	return from, to
}

// until passes everything up to the first byte of end, and then end.
func (s *logScanner) until(end string) (from, to int) {
	from = s.at
	to = from + max(0, strings.IndexByte(s.line[from:], end[0]))
	s.at = to
	s.failed = !s.take(end) || s.failed
	return from, to
}
