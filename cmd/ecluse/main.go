// Ecluse runs hooks through durable queues that keep to a provider's quota.
package main

import (
	"os"

	"github.com/ecluse/ecluse/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
