// Gendocs writes the pages of docs/ that follow from the code. Run it from the top of the repository.
package main

import (
	"log"
	"os"

	"railyard/internal/ui/cli"
)

func pages() map[string]string {
	return map[string]string{"docs/commands.md": commandsPage(cli.New()), "docs/lifecycle.md": lifecyclePage()}
}

func main() {
	for page, text := range pages() {
		if err := os.WriteFile(page, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
