//go:build gms_pure_go

package doltserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dolthub/dolt/go/store/chunks"
)

// Dolt treats a journal that ends early as a write torn by a crash, and silently drops the rest. So a clean stop writes
// a seal for each database: the length of its journal, and its manifest, which shows whether another Dolt has used the
// database since.
const sealFormat = "%d %s"

func storeDir(database string) string { return filepath.Join(database, ".dolt", "noms") }
func sealFile(database string) string { return filepath.Join(database, ".dolt", "railyard-seal") }

// measure returns the length of a database's journal, and its manifest.
func measure(database string) (journal int64, manifest string) {
	if info, err := os.Stat(filepath.Join(storeDir(database), chunks.JournalFileID)); err == nil {
		journal = info.Size()
	}
	text, _ := os.ReadFile(filepath.Join(storeDir(database), "manifest"))
	return journal, string(text)
}

// sealDatabases writes each database's seal. It runs after a clean stop.
func sealDatabases(dataDir string) error {
	all, err := databases(dataDir)
	for _, database := range all {
		journal, manifest := measure(database)
		err = errors.Join(err, os.WriteFile(sealFile(database), fmt.Appendf(nil, sealFormat, journal, manifest), 0o600))
	}
	return err
}

// breakSeal fails, and leaves the seal, if the journal has shrunk since it was sealed.
func breakSeal(database string) error {
	seal, _ := os.ReadFile(sealFile(database))
	var was int64
	var sealed string
	_, _ = fmt.Sscanf(string(seal), sealFormat, &was, &sealed)
	if is, manifest := measure(database); is < was && manifest == sealed {
		return fmt.Errorf("its journal had %d bytes when the server stopped, and has %d now (to go on with what is left, remove %s)", was, is, sealFile(database))
	}
	return os.RemoveAll(sealFile(database))
}
