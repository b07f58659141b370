package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

type version struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// buildVersion is what the Go toolchain stamped from the module's tag or commit.
func buildVersion() version {
	built := version{"(devel)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		built.Version = info.Main.Version
	}
	return built
}

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: `  ecluse version --json`,
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			built := buildVersion()
			return c.result(built, func() { c.stdout.Printf("ecluse %s (%s, %s)", built.Version, built.Go, built.Platform) })
		},
	}
}
