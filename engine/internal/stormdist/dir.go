// Package stormdist is a cluster's local directory, where nimbus keeps the code
// of topologies and supervisors unpack their resources.
package stormdist

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"stormtui/engine/cluster"
)

// Conf holds secrets, so nothing here is for other users.
const (
	private     = 0o700
	privateFile = 0o600
)

// The folders of a local directory.
const (
	inbox          = "nimbus/inbox"
	nimbusDist     = "nimbus/stormdist"
	supervisorDist = "supervisor/stormdist"
)

// The files of a topology's folder.
const (
	JarFile       = "stormjar.zip"
	CodeFile      = "stormcode.json"
	ConfFile      = "stormconf.json"
	TimestampFile = "timestamp"
)

// Dir is a local directory. Another process may be using the same one, so it
// removes only what it wrote itself. Any goroutine may call it.
type Dir struct {
	root      string
	temporary bool

	mu sync.Mutex
	// folders are those in nimbus/stormdist by topology id, and files all that
	// is under nimbus. Both are relative to root, with forward slashes.
	folders map[string]string
	files   map[string]*entry
	writes  int64
	listing cluster.Node
}

// Open uses the directory root, or a temporary one if root is empty.
func Open(root string) (*Dir, error) {
	d := &Dir{temporary: root == "", folders: map[string]string{}, files: map[string]*entry{}}
	var err error
	if d.temporary {
		root, err = os.MkdirTemp("", "stormtui-")
	}
	if err == nil {
		d.root, err = filepath.Abs(root)
	}
	for _, folder := range []string{inbox, nimbusDist} {
		if err == nil {
			err = os.MkdirAll(d.abs(folder), private)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the local directory: %w; choose another with --local-dir", err)
	}
	return d, nil
}

// Close removes a temporary directory. One that the user named keeps the code
// of the topologies that were still alive.
func (d *Dir) Close() error {
	if d.temporary {
		return os.RemoveAll(d.root)
	}
	return nil
}

func (d *Dir) abs(rel string) string { return filepath.Join(d.root, filepath.FromSlash(rel)) }

// Upload puts an archive in the inbox, under a name made of the unique key.
func (d *Dir) Upload(key string, a Archive) (cluster.Write, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.write(uploadPath(key), archiveEntry(a), a.Data)
}

func uploadPath(key string) string { return inbox + "/stormjar-" + key + ".zip" }

// DropUpload removes what Upload wrote, if it is still in the inbox.
func (d *Dir) DropUpload(key string) ([]cluster.Write, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.remove(uploadPath(key))
}

// Install makes the folder of a topology and moves its upload there.
func (d *Dir) Install(id, key string) ([]cluster.Write, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	folder, err := d.makeFolder(nimbusDist, id)
	if err != nil {
		return nil, err
	}
	d.folders[id] = folder
	from, to := uploadPath(key), folder+"/"+JarFile
	if err := os.Rename(d.abs(from), d.abs(to)); err != nil {
		return nil, err
	}
	jar := d.files[from]
	delete(d.files, from)
	d.files[to], d.listing = jar, nil
	return []cluster.Write{
		{Op: cluster.Removed, Disk: true, Path: from, Summary: "moved"},
		{Op: cluster.Created, Disk: true, Path: to, Summary: jar.summary},
	}, nil
}

// makeFolder makes a folder that is ours alone. Two processes with clusters of
// their own can give out the same id; the second folder then gets a suffix.
func (d *Dir) makeFolder(parent, id string) (string, error) {
	if !local(id) || strings.Contains(id, "/") {
		return "", fmt.Errorf("%q cannot name a folder", id)
	}
	folder := path.Join(parent, id)
	err := os.MkdirAll(d.abs(parent), private)
	if err == nil {
		err = os.Mkdir(d.abs(folder), private)
	}
	for n := 2; errors.Is(err, fs.ErrExist); n++ {
		folder = fmt.Sprintf("%s/%s.%d", parent, id, n)
		err = os.Mkdir(d.abs(folder), private)
	}
	return folder, err
}

// Folder returns where the code of a topology is, or "" if it is not here.
func (d *Dir) Folder(id string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if folder, ok := d.folders[id]; ok {
		return d.abs(folder)
	}
	return ""
}

// Installed returns the ids that have a folder, sorted.
func (d *Dir) Installed() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.folders))
}

// Write writes a JSON file in the folder of a topology.
func (d *Dir) Write(id, name, summary string, data []byte) (cluster.Write, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	folder, ok := d.folders[id]
	if !ok {
		return cluster.Write{}, fmt.Errorf("%s has no folder in %s", id, d.abs(nimbusDist))
	}
	return d.write(folder+"/"+name, jsonEntry(summary, data), data)
}

func (d *Dir) write(rel string, e *entry, data []byte) (cluster.Write, error) {
	d.writes++
	e.name, e.size, e.modified = path.Base(rel), len(data), d.writes
	d.files[rel], d.listing = e, nil // even half a file is ours to remove
	return cluster.Write{Op: cluster.Created, Disk: true, Path: rel, Summary: e.summary},
		os.WriteFile(d.abs(rel), data, privateFile)
}

// Remove removes the folder of a topology, if it has one here.
func (d *Dir) Remove(id string) ([]cluster.Write, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	folder, ok := d.folders[id]
	if !ok {
		return nil, nil
	}
	if err := os.RemoveAll(d.abs(folder)); err != nil {
		return nil, err
	}
	delete(d.folders, id)
	maps.DeleteFunc(d.files, func(rel string, _ *entry) bool { return path.Dir(rel) == folder })
	d.listing = nil
	return []cluster.Write{{Op: cluster.Removed, Disk: true, Path: folder}}, nil
}

func (d *Dir) remove(rel string) ([]cluster.Write, error) {
	if d.files[rel] == nil {
		return nil, nil
	}
	if err := os.RemoveAll(d.abs(rel)); err != nil {
		return nil, err
	}
	delete(d.files, rel)
	d.listing = nil
	return []cluster.Write{{Op: cluster.Removed, Disk: true, Path: rel}}, nil
}

// Unpack unpacks a topology's resources for its workers, and returns the folder
// that holds them. The caller removes it.
func (d *Dir) Unpack(id string, archive []byte) (string, error) {
	folder, err := d.makeFolder(supervisorDist, id)
	if err != nil {
		return "", err
	}
	dir := d.abs(folder)
	if err := unpack(archive, dir); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}
