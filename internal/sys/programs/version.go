package programs

import "runtime/debug"

// version is set by the Makefile, through the linker.
var version string

// Version names this build: what the Makefile stamped, else what the Go
// toolchain recorded, else "dev".
func Version() string {
	build, _ := debug.ReadBuildInfo()
	return chooseVersion(version, build)
}

func chooseVersion(stamped string, build *debug.BuildInfo) string {
	switch {
	case stamped != "":
		return stamped
	case build != nil && build.Main.Version != "" && build.Main.Version != "(devel)":
		return build.Main.Version
	default:
		return "dev"
	}
}
