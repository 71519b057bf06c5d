// Ry is Railyard's command line.
package main

import (
	"os"

	"railyard/internal/sys/proc"
	"railyard/internal/ui/cli"
	"railyard/internal/ui/exit"
)

func main() {
	proc.Guard()
	os.Exit(exit.Run(cli.New()))
}
