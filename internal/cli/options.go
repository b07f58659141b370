package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/datadir"
)

// options are the flags that every command takes.
type options struct {
	configs                         []string
	data, database, server, project string
	json                            bool
}

func (o *options) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&o.configs, "config", "c", nil, "project `file`, or folder of them (default ./ecluse.yaml) [$ECLUSE_CONFIG]")
	flags.StringVar(&o.data, "data", "", "data `folder` (default .ecluse beside the file) [$ECLUSE_DATA]")
	flags.StringVar(&o.database, "database", "", "PostgreSQL `URL` (default SQLite, in the data folder) [$ECLUSE_DATABASE]")
	flags.StringVar(&o.server, "server", "", "`URL` of a server, with $ECLUSE_TOKEN [$ECLUSE_SERVER]")
	flags.StringVar(&o.project, "project", "", "project `name`, where several are loaded")
	flags.BoolVar(&o.json, "json", false, "print the result as JSON")
}

// withEnvironment fills what no flag gave. Filters never come from the
// environment: in a hook, ECLUSE_PROJECT and ECLUSE_HOOK describe its own job.
func (o options) withEnvironment() options {
	if paths := os.Getenv("ECLUSE_CONFIG"); len(o.configs) == 0 && paths != "" {
		o.configs = filepath.SplitList(paths)
	}
	for name, value := range map[string]*string{"ECLUSE_DATA": &o.data, "ECLUSE_DATABASE": &o.database, "ECLUSE_SERVER": &o.server} {
		if *value == "" {
			*value = os.Getenv(name)
		}
	}
	return o
}

func (o options) configPaths() []string {
	if len(o.configs) == 0 {
		return []string{config.FileName}
	}
	return o.configs
}

func (o options) dataPath() string { return cmp.Or(o.data, datadir.Default(o.configPaths()[0])) }

func (o options) loadProjects() ([]*config.Project, error) {
	return config.LoadAll(o.configPaths(), os.LookupEnv)
}
