package supervisor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"stormtui/engine/internal/records"
	"stormtui/engine/internal/stormdist"
)

// fetch returns a topology's resources: from the store on a shared cluster, and
// otherwise from the folder that the assignment names.
func (p *Pool) fetch(t *records.Topology) (archive []byte, err error) {
	switch {
	case t.Code.Resources == "":
		empty, err := stormdist.Pack("")
		return empty.Data, err
	case p.Shared:
		node, getErr := p.Store.Get(records.Resources.Path(t.ID))
		archive, err = node.Data, getErr
	default:
		archive, err = os.ReadFile(filepath.Join(t.Assignment.CodeDir, stormdist.JarFile))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fetch its resources: %w", err)
	}
	if records.Checksum(archive) != t.Code.Resources {
		return nil, errors.New("its resources are not the ones that were submitted; kill it and submit it again")
	}
	return archive, nil
}

// removeResources has nobody to report to: the topology is gone.
func removeResources(dir string) { _ = os.RemoveAll(dir) }
