package config

// Run is a command. Either Shell, for sh -c, or Argv is set.
type Run struct {
	Shell string
	Argv  []string
	Env   map[string]string
	// Checkout asks for a throwaway tree at the job's commit.
	Checkout bool
}
