package graph

import (
	"cmp"
	"math"
	"slices"
)

// net is all the edges of one source within one channel. They share a vertical
// track, which joins the rows where they touch the channel's two sides.
type net struct {
	left, right []int
	top, bottom int
	// tracks are the places that need to know the track.
	tracks []*int
	// first are the nets that must lie further left.
	first []*net
	state visit
}

type visit uint8

const (
	unvisited visit = iota
	visiting
	visited
)

// placeColumns routes each channel, which settles its width.
func (l *Layout) placeColumns() {
	x := 0
	for i := range l.columns {
		c := &l.columns[i]
		tracks, label := l.route(i), -1
		for _, it := range c.items {
			if !it.box {
				continue
			}
			n := &l.nodes[it.source]
			c.w = max(c.w, n.Width+boxChrome)
			for _, e := range n.in {
				label = max(label, l.labelWidth(&l.edges[e]))
			}
		}
		c.channelX, c.labelX = x, x+tracks+1
		switch {
		case label >= 0:
			x = c.labelX + label + 2
		case tracks > 0:
			x = c.labelX
		}
		c.x = x
		x += c.w
	}
	l.w = x
}

// route gives the nets of channel i their tracks, and returns how many it used.
// Two nets that swap rows cannot both be drawn, so the column then steps down.
func (l *Layout) route(i int) int {
	for range 4 {
		if tracks, clean := assignTracks(l.nets(i)); clean {
			return tracks
		}
		for _, it := range slices.Concat(l.columns[i].items, l.columns[i].loops) {
			it.y++
			l.h = max(l.h, it.y+it.h)
		}
	}
	tracks, _ := assignTracks(l.nets(i))
	return tracks
}

func (l *Layout) nets(i int) []*net {
	var nets []*net
	bySource := map[int]*net{}
	of := func(source int) *net {
		if bySource[source] == nil {
			bySource[source] = &net{}
			nets = append(nets, bySource[source])
		}
		return bySource[source]
	}
	if i > 0 {
		for _, it := range slices.Concat(l.columns[i-1].items, l.columns[i-1].loops) {
			if !it.box || len(it.next) > 0 || len(l.nodes[it.source].back) > 0 {
				n := of(it.source)
				n.left, n.tracks = append(n.left, it.row()), append(n.tracks, &it.trackOut)
			}
		}
	}
	for _, it := range slices.Concat(l.columns[i].items, l.columns[i].loops) {
		if !it.box {
			n := of(it.source)
			n.right, n.tracks = append(n.right, it.y), append(n.tracks, &it.trackIn)
			continue
		}
		for _, e := range l.nodes[it.source].in {
			if e := &l.edges[e]; !e.named {
				n := of(e.From)
				n.right = append(n.right, l.entryRow(e))
			}
		}
	}
	return nets
}

// assignTracks reports whether no two nets had to share a piece of a row.
func assignTracks(nets []*net) (tracks int, clean bool) {
	leftAt := map[int]*net{}
	for _, n := range nets {
		all := slices.Concat(n.left, n.right)
		n.top, n.bottom = slices.Min(all), slices.Max(all)
		for _, y := range n.left {
			leftAt[y] = n
		}
	}
	low, high := math.MaxInt, 0
	for _, n := range nets {
		low, high = min(low, n.top), max(high, n.bottom)
		for _, y := range n.right {
			if other := leftAt[y]; other != nil && other != n {
				n.first = append(n.first, other)
			}
		}
	}
	slices.SortStableFunc(nets, func(a, b *net) int { return cmp.Compare(a.precedence(), b.precedence()) })

	used := make([]int, max(0, high-low+1)) // tracks taken, by row
	clean = true
	var place func(*net)
	place = func(n *net) {
		if n.state != unvisited {
			clean = clean && n.state == visited
			return
		}
		n.state = visiting
		for _, other := range n.first {
			place(other)
		}
		n.state = visited
		track := 0
		if n.top != n.bottom {
			span := used[n.top-low : n.bottom-low+1]
			track = slices.Max(span) + 1
			for y := range span {
				span[y] = track
			}
			tracks = max(tracks, track+1)
		}
		for _, user := range n.tracks {
			*user = track
		}
	}
	for _, n := range nets {
		place(n)
	}
	return tracks, clean
}

// precedence puts nets that run side by side in the order in which they do not
// cross: of those going up the highest turns first, of those going down the lowest.
func (n *net) precedence() int {
	const far = 1 << 30
	switch {
	case len(n.left) == 0:
		return far + (far/2 - n.bottom)
	case n.left[0] == n.top:
		return -n.top
	default:
		return n.left[0]
	}
}
