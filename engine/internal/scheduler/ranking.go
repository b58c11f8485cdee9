package scheduler

import "slices"

// tally counts the tasks, on a worker or a host, of the component being placed
// and of its neighbours.
type tally struct{ own, near int }

// host is a supervisor's share of the workers being filled.
type host struct {
	workers []*worker
	load    int
	tally
	// open is a heap of its workers that can take a task.
	open []*worker
}

// decide returns the first criterion that tells a from b, and whether a wins it.
func decide(a, b *worker) (reason, bool) {
	switch {
	case a.own != b.own:
		return fewestOwnOnWorker, a.own < b.own
	case a.host.own != b.host.own:
		return fewestOwnOnHost, a.host.own < b.host.own
	case a.load != b.load:
		return fewestOnWorker, a.load < b.load
	case a.host.load != b.host.load:
		return fewestOnHost, a.host.load < b.host.load
	case a.near != b.near:
		return mostNearOnWorker, a.near > b.near
	case a.host.near != b.host.near:
		return mostNearOnHost, a.host.near > b.host.near
	default:
		return firstSlot, a.index < b.index
	}
}

func beats(a, b *worker) bool {
	_, wins := decide(a, b)
	return wins
}

func hostBeats(a, b *host) bool { return beats(a.open[0], b.open[0]) }

// ranking keeps the open workers in order, best first, for one component.
//
// The original scans every worker for every task. But a placement changes only
// the counts of one host's workers, and changes their order only for the one
// chosen. So a heap of hosts, each a heap of workers, finds the same worker.
type ranking struct {
	component *component
	// ownNeighbour is set when the component reads itself.
	ownNeighbour bool
	hosts        []*host
}

// focus ranks the open workers of hosts for c.
func (r *ranking) focus(c *component, hosts []*host) {
	if r.component != nil {
		r.component.gatherShares()
	}
	r.component, r.ownNeighbour, r.hosts = c, slices.Contains(c.neighbours, c), r.hosts[:0]
	for _, h := range hosts {
		h.tally = tally{}
		for _, w := range h.workers {
			w.tally = tally{}
		}
	}
	for _, s := range c.shares {
		s.worker.own += s.tasks
		s.worker.host.own += s.tasks
	}
	for _, neighbour := range c.neighbours {
		for _, s := range neighbour.shares {
			s.worker.near += s.tasks
			s.worker.host.near += s.tasks
		}
	}
	for _, h := range hosts {
		h.open = slices.DeleteFunc(append(h.open[:0], h.workers...), func(w *worker) bool { return w.closed })
		if len(h.open) > 0 && (!c.apart || h.own == 0) {
			heapify(h.open, beats)
			r.hosts = append(r.hosts, h)
		}
	}
	heapify(r.hosts, hostBeats)
}

// gatherShares leaves one share for each worker. It relies on the workers'
// tallies being c's, and spends them.
func (c *component) gatherShares() {
	gathered := c.shares[:0]
	for _, s := range c.shares {
		if w := s.worker; w.own > 0 {
			gathered, w.own = append(gathered, share{w, w.own}), 0
		}
	}
	c.shares = gathered
}

// best returns the worker for the next task, or nil, and the criterion that
// set it apart from the runner-up.
func (r *ranking) best() (*worker, reason) {
	if len(r.hosts) == 0 {
		return nil, onlyOpen
	}
	first := r.hosts[0]
	w, why := first.open[0], onlyOpen
	challenge := func(rival *worker) {
		criterion, _ := decide(w, rival)
		why = max(why, criterion)
	}
	// The runner-up is a child of the top in one heap or the other.
	for i := 1; i <= 2; i++ {
		if i < len(first.open) {
			challenge(first.open[i])
		}
		if i < len(r.hosts) {
			challenge(r.hosts[i].open[0])
		}
	}
	return w, why
}

// count adds a task of the component to the tallies of w.
func (r *ranking) count(w *worker) {
	w.own++
	w.host.own++
	if r.ownNeighbour {
		w.near++
		w.host.near++
	}
}

// reorder moves the best worker down, now that it has taken a task.
func (r *ranking) reorder() {
	h := r.hosts[0]
	if h.open[0].closed {
		h.open = dropTop(h.open)
	}
	siftDown(h.open, 0, beats)
	if len(h.open) == 0 || r.component.apart {
		r.hosts = dropTop(r.hosts)
	}
	siftDown(r.hosts, 0, hostBeats)
}

func dropTop[T any](heap []T) []T {
	last := len(heap) - 1
	heap[0] = heap[last]
	return heap[:last]
}

func heapify[T any](heap []T, less func(a, b T) bool) {
	for i := len(heap)/2 - 1; i >= 0; i-- {
		siftDown(heap, i, less)
	}
}

func siftDown[T any](heap []T, i int, less func(a, b T) bool) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && less(heap[child+1], heap[child]) {
			child++
		}
		if !less(heap[child], heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
