// Command stormtui is a terminal workbench for Storm topologies.
package main

import "stormtui/cmd"

func main() { cmd.Main(nil) }
