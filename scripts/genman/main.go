// Genman writes a man page for each of ry's commands into the folder that it is given.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"railyard/internal/ui/cli"
)

func main() {
	root := cli.New()
	root.DisableAutoGenTag = true
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Railyard", Manual: "Railyard"}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
