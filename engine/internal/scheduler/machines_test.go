package scheduler

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseMachines(t *testing.T) {
	for text, want := range map[string]string{
		"none":          "[] <nil>",
		" a = 1 , b=0 ": "[{a  [6900] [6900] {400 4096 map[]} {0 0 map[]}} {b  [] []",
		"a=1:cpu=50:memory=1e3:rack=r:gpu.count=2": "{a r [6900] [6900] {50 1000 map[gpu.count:2]}",
		"a":             "not HOST=SLOTS",
		"a=1,":          "not HOST=SLOTS",
		"a=1,a=2":       "twice",
		"a=1,A=2":       "one host",
		"a=-1":          "0 or more",
		"../a=1":        "not a host name",
		"a=20000,b=1":   "at most 20000",
		"a=1:memory=4g": "memory in MB",
		"a=1:cpu=NaN":   "0 or more",
		"a=1:mem=10":    `did you mean "memory"`,
		"a=1:cpus=10":   `did you mean "cpu"`,
		"a=1:rack":      "needs a name",
	} {
		if got := fmt.Sprintln(ParseMachines(text)); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}
