package embedded

import (
	"fmt"
	"syscall"
)

// leastRoom is the free space without which Dolt would only start in order to die at its first write.
const leastRoom = 1 << 20

func (s Server) checkRoom(bytes uint64) error {
	var disk syscall.Statfs_t
	if syscall.Statfs(s.Dir, &disk) != nil || disk.Blocks == 0 || disk.Bavail*uint64(disk.Bsize) >= bytes {
		return nil
	}
	return fmt.Errorf("the disk that holds %s is full; free some space, and the database starts again by itself", s.Dir)
}
