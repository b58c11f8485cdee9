package kinds_test

import (
	"strings"
	"testing"

	"stormtui/engine/component"
)

const people = `{"user":{"id":1,"tags":["a","b"]},"n":5}
{"user":null,"n":6}
{"user":{"id":1},"n":7}
`

func TestFieldsThroughBolts(t *testing.T) {
	for _, c := range []struct {
		name, file, text, bolt string
		want                   []string
	}{
		{"map keeps and replaces", "a.csv", "item,price\ntea,2\n", "kind: map, with: {keep: true, fields: {tax: price * 0.1, item: upper(item), was: item}}", []string{"TEA 2 0.2 tea"}},
		{"split keeps", "a.csv", "id,text\n1,a b\n", "kind: split, with: {keep: true, field: text}", []string{"1 a b a", "1 a b b"}},
		{"parse keeps", "a.csv", "id,text\n1,x=2\n", `kind: parse, with: {keep: true, field: text, pattern: '=(?P<text:int>\d)'}`, []string{"1 2"}},
		{"split a list inside a field", "a.jsonl", people, "kind: split, with: {keep: true, field: user.tags}, outputs: [n, word]", []string{"5 a", "5 b"}},
		{"count by a dotted name", "a.jsonl", people, "kind: count, with: {by: user.id, sum: n, emit: final}", []string{"1 12", " 6"}},
		{"a dotted name in an expression", "a.jsonl", people, "kind: filter, with: {expr: user.id > 0}, outputs: [n]", []string{"5", "7"}},
		{"a column with a dot", "a.csv", "user.id\n4\n", "kind: map, with: {fields: {n: user.id + 1}}", []string{"5"}},
		{"a name under outputs keeps its meaning", "a.csv", "city\nRome\nRome\n", "kind: count, with: {emit: final}, outputs: [total, city]", []string{"2 Rome"}},
		{"outputs reach inside", "a.jsonl", people, "kind: filter, with: {expr: n > 5}, outputs: [user.id, n]", []string{" 6", "1 7"}},
		{"a new name with a dot", "a.csv", "city\nRome\n", "kind: count, outputs: [city, city.count]", []string{"Rome 1"}},
		{"parse keeps a row with nothing to parse", "a.csv", "id,text\n1,\n", "kind: parse, with: {keep: true, field: text, pattern: '(?P<x>.)'}", []string{"1  "}},
		{"every digit", "a.jsonl", `{"n":18446744073709551615}`, "kind: map, with: {fields: {n: n + 1}}", []string{"18446744073709551616"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := through(c.file, c.text, c.bolt).run(t)
			r.printed(t, c.want...)
			r.counted(t, "it", component.Rejected, 0)
		})
	}
}

func TestADottedNameThatNeverMatchesIsReported(t *testing.T) {
	for _, c := range [][2]string{
		{"a.jsonl", "kind: filter, parallelism: 2, with: {expr: user.idd == 1}"},
		{"a.jsonl", "kind: split, with: {field: user.idd}"},
		{"a.jsonl", "kind: filter, with: {expr: n > 0}, outputs: [user.idd]"},
		{"a.txt", "kind: parse, with: {preset: json, fields: [n, user.idd]}"},
	} {
		r := through(c[0], people, c[1]).try(t)
		r.counted(t, "it", component.Rejected, 1)
		mentions(t, r.logs(), "user.idd is in no row")
	}
	rare := through("a.jsonl", strings.Repeat(`{"user":{}}`+"\n", 9)+people, "kind: split, parallelism: 4, with: {field: user.tags}")
	rare.run(t).counted(t, "it", component.Rejected, 0)
}

func TestRejectedRowsGoOnTheirStream(t *testing.T) {
	r := trial{files: map[string]string{"a.csv": "item,amount\ntea,2\njam,some\n"}, yaml: `spouts: [{id: in, kind: file, with: {path: a.csv}}]
bolts:
  - {id: it, kind: map, with: {fields: {tax: amount * 0.13}}, inputs: [in]}
  - {id: why, kind: map, with: {fields: {item: row.item, error: }}, inputs: [{from: it, stream: rejected}]}
  - {id: shown, kind: write, with: {path: '-', format: lines}, inputs: [why]}` + printer}.run(t)
	r.printed(t, "0.26", `jam tax: amount is the text "some", so amount * 0.13 has no value`)
}

func TestAGroupingTakesANullComparisonForFalse(t *testing.T) {
	r := trial{files: map[string]string{"a.jsonl": people}, yaml: `spouts: [{id: in, kind: file, with: {path: a.jsonl}}]
bolts: [{id: it, parallelism: 2, inputs: [{from: in, grouping: custom, expr: user.id > 0}]}]`}.run(t)
	if tasks := r.Metrics.Component("it").Tasks; tasks[0].Executed != 1 || tasks[1].Executed != 2 {
		t.Errorf("the tasks got %d and %d", tasks[0].Executed, tasks[1].Executed)
	}
}

func TestFileSettings(t *testing.T) {
	files := map[string]string{
		"a.csv": "zip,n\n90210,1\n", "b.csv": "zip,more\n01234,x\n", "list.json": `[{"u": {"id": 1}}, {"late": true}]`, "gbk.txt": "\xb1\xb1\xbe\xa9\n",
	}
	for with, want := range map[string][]string{
		"{path: [b.csv, '?.csv']}":                               {"01234 x ", "90210  1"},
		"{path: a.csv, types: {n: float}, nulls: 90210}":         {" 1.0"},
		"{path: list.json}":                                      {`{"id":1} `, " true"},
		"{path: list.json, format: json, columns: [u.id, late]}": {"1 ", " true"},
		"{path: gbk.txt, encoding: GB2312}":                      {"北京"},
	} {
		trial{files: files, yaml: spoutOnly("kind: file, parallelism: 2, with: " + with)}.run(t).printed(t, want...)
	}
}

func TestASpoutSendsBadRowsOnTheirStream(t *testing.T) {
	r := trial{files: map[string]string{"a.csv": "a,b\n1,2\n3\n"}, yaml: `spouts: [{id: it, kind: file, with: {path: a.csv}}]
bolts:
  - {id: shown, kind: write, with: {path: '-', format: lines}, inputs: [{from: it, stream: rejected}]}` + printer}.run(t)
	r.printed(t, "1 2", `3 a.csv:3: 1 cells where there are 2 columns: "3"`)
}

func TestAKeyThatComesLateOnStandardInputIsReported(t *testing.T) {
	text := strings.Repeat(`{"a":1}`+"\n", 20_000) + `{"a":2,"b":3}`
	for with, rejected := range map[string]int64{"": 1, ", columns: [a]": 0} {
		r := trial{stdin: strings.NewReader(text), yaml: "spouts: [{id: it, kind: file, with: {path: '-', format: jsonl" + with + "}}]\nbolts: [{id: end, inputs: [it]}]"}.try(t)
		r.counted(t, "it", component.Rejected, rejected)
	}
}
