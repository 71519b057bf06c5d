package statedir

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

const (
	// envMinFree overrides the free megabytes below which the yard pauses.
	envMinFree     = "RY_MIN_FREE_MB"
	defaultMinFree = 200
)

// DiskTrouble says why no run may start on this disk, or "". It speaks up while
// there is still room to save work and to store the alert.
func (f *Folder) DiskTrouble() string {
	least, err := strconv.ParseUint(os.Getenv(envMinFree), 10, 44)
	if err != nil {
		least = defaultMinFree
	}
	var disk syscall.Statfs_t
	if syscall.Statfs(f.Dir, &disk) != nil || disk.Bavail*uint64(disk.Bsize) >= least<<20 {
		return ""
	}
	return fmt.Sprintf("the disk that holds %s has less than %d MB free, so no run starts; free some space", f.Dir, least)
}

// DiskUse sums the sizes of the files in some folders.
func DiskUse(dirs ...string) (bytes int64) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					bytes += info.Size()
				}
			}
			return nil
		})
	}
	return bytes
}
