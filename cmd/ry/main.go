// Ry is Railyard's command line.
package main

import (
	"os"

	"railyard/internal/cli"
	"railyard/internal/exit"
	"railyard/internal/proc"
)

func main() {
	proc.Guard()
	os.Exit(exit.Run(cli.New()))
}
