package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"stormtui/engine/cluster"
	"stormtui/views"
)

type listResult struct {
	OK         bool              `json:"ok"`
	Cluster    string            `json:"cluster"`
	Host       string            `json:"host,omitempty"`
	FreeSlots  int               `json:"free_slots"`
	Slots      int               `json:"slots"`
	Topologies []topologySummary `json:"topologies"`
}

// topologyState is what list, describe and the changes all say of a topology.
type topologyState struct {
	Name     string         `json:"name"`
	ID       string         `json:"id"`
	Status   cluster.Status `json:"status"`
	Until    time.Time      `json:"until,omitzero"`
	Owner    string         `json:"owner"`
	Launched time.Time      `json:"launched,omitzero"`
	Trouble  string         `json:"trouble,omitempty"`
}

func stateOf(t *cluster.Topology) topologyState {
	return topologyState{t.Name, t.ID, t.Status, t.Until, t.Owner, t.Launched, t.Trouble}
}

type topologySummary struct {
	topologyState
	Tasks   int `json:"tasks"`
	Workers int `json:"workers"`
}

func (a *program) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "List the topologies, with their owners",
		Example:           "  stormtui list --cluster zk://localhost:2181",
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error {
			return a.onCluster(c, func(_ context.Context, on connection) error {
				a.printList(on.view)
				return nil
			})
		},
	}
}

func (a *program) printList(view *cluster.Snapshot) {
	free, total := view.Slots()
	if a.json {
		result := listResult{true, view.Address, view.Host.Name, free, total, []topologySummary{}}
		for _, t := range view.Topologies {
			result.Topologies = append(result.Topologies, topologySummary{stateOf(t), len(t.Plan.Tasks), len(t.Plan.Workers)})
		}
		a.printJSON(result)
		return
	}
	rows := [][]string{{"NAME", "STATUS", "OWNER", "TASKS", "WORKERS", "UPTIME", "ID", ""}}
	for _, t := range view.Topologies {
		rows = append(rows, []string{
			t.Name, statusText(t, view.At), cmp.Or(t.Owner, "-"), strconv.Itoa(len(t.Plan.Tasks)), strconv.Itoa(len(t.Plan.Workers)),
			age(t.Launched, view.At), t.ID, t.Trouble,
		})
	}
	if len(rows) > 1 {
		a.say("%s\n", table("lllrrrll", rows))
	}
	topologies := fmt.Sprintf("%d topologies", len(view.Topologies))
	if len(view.Topologies) == 1 {
		topologies = "1 topology"
	}
	a.say("%s: %s, %d of %d slots free%s", view.Address, topologies, free, total, hostText(view.Host))
	a.warnOfNoHost(view, "nothing runs")
	if view.Stale != "" {
		a.warn("%s", view.Stale)
	}
}

func hostText(h cluster.Host) string {
	switch {
	case h.Name == "":
		return ""
	case h.Trusts:
		return ", hosted by " + views.Clean(h.Name) + ", which trusts submitters"
	}
	return ", hosted by " + views.Clean(h.Name)
}

func statusText(t *cluster.Topology, now time.Time) string {
	if left := t.Until.Sub(now).Round(time.Second); !t.Until.IsZero() && left > 0 {
		return fmt.Sprintf("%s (%s left)", t.Status, left)
	}
	return string(t.Status)
}

func age(since, now time.Time) string {
	if since.IsZero() {
		return "-"
	}
	return max(now.Sub(since), 0).Round(time.Second).String()
}
