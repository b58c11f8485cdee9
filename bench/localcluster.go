package main

import (
	"context"
	_ "embed"
	"strconv"
	"time"

	"stormtui/internal/peertest"
)

const stormName = "Storm " + peertest.StormVersion

//go:embed WordCount.java
var wordCountJava string

// localStorm runs WordCount.java in Apache Storm's LocalCluster.
type localStorm struct {
	*session
	java, classpath string
}

// localStorm returns nil if Java or Storm is not to be had.
func (s *session) localStorm() (*localStorm, error) {
	storm, err := s.buildLocalStorm()
	if s.without(stormName, err) {
		return nil, nil
	}
	return storm, err
}

func (s *session) buildLocalStorm() (*localStorm, error) {
	java, err := peertest.Program("java")
	if err != nil {
		return nil, err
	}
	jars, err := peertest.StormClasspath()
	if err != nil {
		return nil, err
	}
	classes, err := peertest.CompileJava(jars, map[string]string{"WordCount.java": wordCountJava})
	return &localStorm{s, java, peertest.JoinPath(classes, jars)}, err
}

func (l *localStorm) run(ctx context.Context, acked bool, warmUp, passes int) (outcome, error) {
	// The heap is that of a Storm worker by default.
	return l.execute(ctx, l.java, "-Xmx768m", "-XX:+UseParallelGC", "-Djava.io.tmpdir="+l.dir, "-cp", l.classpath, "WordCount",
		strconv.Itoa(ackers(acked)), strconv.Itoa(warmUp), strconv.Itoa(passes), strconv.Itoa(wordsPerPass))
}

// count times only the passes that follow a warm-up half as long, in the same
// topology, so neither Storm's start nor its JIT compiler is held against it.
func (l *localStorm) count(ctx context.Context, c corpus, acked bool, passes int) (counted, error) {
	warmUp := (passes + 1) / 2
	u, err := l.run(ctx, acked, warmUp, passes)
	if err != nil {
		return counted{}, err
	}
	line, err := u.find("BENCH words/s ")
	if err != nil {
		return counted{}, err
	}
	rate, err := strconv.ParseFloat(line.text, 64)
	if err != nil {
		return counted{}, err
	}
	return counted{perSecond: rate / 1e6, peakMB: u.peakMB}, c.check(l.dir, warmUp+passes)
}

func (l *localStorm) firstTuple(ctx context.Context) (time.Duration, error) {
	u, err := l.run(ctx, true, 0, 0)
	if err != nil {
		return 0, err
	}
	line, err := u.find("BENCH first")
	return line.at, err
}
