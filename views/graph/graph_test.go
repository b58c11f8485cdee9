package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/views"
	"stormtui/views/graph"
)

type drawing struct {
	ids   []string
	edges []graph.Edge
}

// parse reads edges written as "a>b c>d".
func parse(text string) drawing {
	var d drawing
	index := func(id string) int {
		if !slices.Contains(d.ids, id) {
			d.ids = append(d.ids, id)
		}
		return slices.Index(d.ids, id)
	}
	for edge := range strings.FieldsSeq(text) {
		from, to, _ := strings.Cut(edge, ">")
		d.edges = append(d.edges, graph.Edge{From: index(from), To: index(to), LabelWidth: 3})
	}
	return d
}

func (d drawing) layout() *graph.Layout {
	nodes := make([]graph.Node, len(d.ids))
	for i, id := range d.ids {
		nodes[i] = graph.Node{ID: id, Width: views.Width(id)}
	}
	return graph.New(nodes, d.edges)
}

func (d drawing) draw(l *graph.Layout, view views.Rect) []string {
	return l.Draw(view, graph.Looks{
		Node: func(i int) graph.NodeLook { return graph.NodeLook{Title: d.ids[i]} },
		Edge: func(i int) graph.EdgeLook { return graph.EdgeLook{Label: fmt.Sprint(i)} },
	})
}

func whole(l *graph.Layout) views.Rect {
	w, h := l.Size()
	return views.Rect{W: w, H: h}
}

func TestPictures(t *testing.T) {
	for edges, want := range pictures {
		d := parse(edges)
		l := d.layout()
		got := ""
		for _, line := range d.draw(l, whole(l)) {
			got += "\n" + strings.TrimRight(line, " ")
		}
		if got != want {
			t.Errorf("%s: got%s\nwant%s", edges, got, want)
		}
	}
}

func random(r *rand.Rand, nodes, edges int) drawing {
	var d drawing
	for i := range nodes {
		d.ids = append(d.ids, fmt.Sprint("n", i))
	}
	for range edges {
		d.edges = append(d.edges, graph.Edge{From: r.IntN(nodes), To: r.IntN(nodes), LabelWidth: 3})
	}
	return d
}

// reached follows the lines from a box's outlet as an eye would, and returns
// the boxes that their arrows point at.
func reached(l *graph.Layout, picture [][]rune, from int) []int {
	type step struct{ x, y, dx, dy int }
	exits := map[rune][][2]int{
		'╯': {{0, -1}, {-1, 0}}, '╮': {{0, 1}, {-1, 0}}, '╰': {{0, -1}, {1, 0}}, '╭': {{0, 1}, {1, 0}},
		'┤': {{0, -1}, {0, 1}, {-1, 0}}, '├': {{0, -1}, {0, 1}, {1, 0}}, '┴': {{0, -1}, {-1, 0}, {1, 0}},
		'┬': {{0, 1}, {-1, 0}, {1, 0}}, '┼': {{0, -1}, {0, 1}, {-1, 0}, {1, 0}},
	}
	box := l.Box(from)
	var found []int
	todo := []step{{box.X + box.W, box.Y + 1, 1, 0}}
	if picture[box.Y+1][box.X+box.W-1] != '├' {
		return nil
	}
	for ; len(todo) > 0; todo = todo[1:] {
		s := todo[0]
		switch glyph := picture[s.y][s.x]; {
		case glyph == '▶':
			found = append(found, l.At(s.x+1, s.y))
		case glyph == ' ':
			found = append(found, -1)
		case exits[glyph] == nil:
			todo = append(todo, step{s.x + s.dx, s.y + s.dy, s.dx, s.dy})
		default:
			for _, way := range exits[glyph] {
				if way != [2]int{-s.dx, -s.dy} {
					todo = append(todo, step{s.x + way[0], s.y + way[1], way[0], way[1]})
				}
			}
		}
	}
	slices.Sort(found)
	return found
}

func TestLinesLeadExactlyToSubscribers(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		d := random(r, 1+r.IntN(9), r.IntN(16))
		l := d.layout()
		lines := d.draw(l, whole(l))
		var picture [][]rune
		for _, line := range lines {
			picture = append(picture, []rune(line))
		}
		for i := range d.ids {
			var want []int
			for _, e := range d.edges {
				if e.From == i {
					want = append(want, e.To)
				}
			}
			slices.Sort(want)
			if got := reached(l, picture, i); !slices.Equal(got, want) {
				t.Fatalf("seed %d: n%d leads to %v, want %v\n%s", seed, i, got, want, strings.Join(lines, "\n"))
			}
		}
	}
}

func TestAViewIsAPartOfTheWhole(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 1))
		d := random(r, 1+r.IntN(40), r.IntN(80))
		l := d.layout()
		all, node := d.draw(l, whole(l)), r.IntN(len(d.ids))
		view := l.Reveal(views.Rect{X: r.IntN(200), Y: r.IntN(50), W: 12 + r.IntN(60), H: 4 + r.IntN(20)}, node)
		if box := l.Box(node); !view.Contains(box.X, box.Y) || !view.Contains(box.X+box.W-1, box.Y+1) {
			t.Fatalf("seed %d: %v does not show %v", seed, view, box)
		}
		want := views.Block(nil, view.W, view.H)
		for y := range min(view.H, len(all)-view.Y) {
			want[y] = views.Slice(all[view.Y+y], view.X, view.W)
		}
		if diff := cmp.Diff(want, d.draw(l, view)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

// audited is a chain whose every link also feeds one sink.
func audited(n int) drawing {
	d := random(nil, n, 0)
	for i := 1; i < n-1; i++ {
		d.edges = append(d.edges, graph.Edge{From: i - 1, To: i, LabelWidth: 3}, graph.Edge{From: i, To: n - 1, LabelWidth: 3})
	}
	return d
}

func TestLongEdgesAreNamedWhenTheyWouldCrowd(t *testing.T) {
	d := audited(40)
	l := d.layout()
	if picture := strings.Join(d.draw(l, whole(l)), "\n"); !strings.Contains(picture, "n7: 13") {
		t.Errorf("the edge from n7 is not named:\n%s", picture)
	}
}

func TestArrowKeysFollowEdges(t *testing.T) {
	l := parse("a>b a>c b>d c>d").layout()
	got := []int{l.Neighbour(0, 1, 0), l.Neighbour(1, 0, 1), l.Neighbour(2, 1, 0), l.Neighbour(2, -1, 0), l.Neighbour(3, 1, 0)}
	if want := []int{1, 2, 3, 0, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkLayout(b *testing.B) {
	for _, n := range []int{200, 2000} {
		for name, d := range map[string]drawing{"chain": audited(n), "random": random(rand.New(rand.NewPCG(1, 1)), n, n*3/2)} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					d.draw(d.layout(), views.Rect{W: 200, H: 50})
				}
			})
		}
	}
}

// A crawler's shape: a chain whose stages also report to one bolt.
const crawler = "spout>partitioner partitioner>fetcher fetcher>sitemap sitemap>parse parse>shunt shunt>tika shunt>index tika>index " +
	"fetcher>status sitemap>status parse>status tika>status index>status status>deleter status>fetcher"

func TestTheFormFollowsTheRoom(t *testing.T) {
	for _, c := range []struct {
		graph string
		w, h  int
		want  string
	}{
		{"a>b a>c b>c", 30, 2, `
┃a┃─┬─0──▶ b ─2──▶ c
    ╰─────────1──▶─╯`},
		{crawler, 80, 10, `
┃spout┃
 ╰─▶ partitioner                                                 0
     ╰─▶ fetcher                                                 partitioner 1,…
         ├─▶ sitemap                                             2
         │   ├─▶ parse                                           3
         │   │   ├─▶ shunt                                       4
         │   │   │   ├─▶ tika                                    5
         │   │   │   ╰───┼─▶ index                               shunt 6, tika 7
         ╰───┴───┴───────┴───┴─▶ status                          fetcher 8, sit…
                                 ╰─▶ deleter                     13`},
	} {
		var nodes []graph.Node
		var edges []graph.Edge
		index := func(id string) int {
			if !slices.ContainsFunc(nodes, func(n graph.Node) bool { return n.ID == id }) {
				nodes = append(nodes, graph.Node{ID: id, Width: 16, TitleWidth: len(id)})
			}
			return slices.IndexFunc(nodes, func(n graph.Node) bool { return n.ID == id })
		}
		for pair := range strings.FieldsSeq(c.graph) {
			from, to, _ := strings.Cut(pair, ">")
			edges = append(edges, graph.Edge{From: index(from), To: index(to), LabelWidth: 2, ShortWidth: 2})
		}
		var f graph.Fitter
		f.Set(nodes, edges)
		got := ""
		for _, line := range f.Fit(c.w, c.h).Draw(views.Rect{W: c.w, H: c.h}, graph.Looks{
			Node: func(i int) graph.NodeLook { return graph.NodeLook{Title: nodes[i].ID, Selected: i == 0} },
			Edge: func(i int) graph.EdgeLook { return graph.EdgeLook{Label: strconv.Itoa(i), Short: strconv.Itoa(i)} },
		}) {
			got += "\n" + strings.TrimRight(line, " ")
		}
		if got != c.want {
			t.Errorf("got%s\nwant%s", got, c.want)
		}
	}
}
