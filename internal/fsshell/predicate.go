package fsshell

// test answers by its exit status alone. Every match of a glob must pass.
func (c *call) test() error {
	if len(c.flags) == 0 {
		return usageError("No test flag given")
	}
	if len(c.flags) > 1 {
		return usageError("Only one test flag is allowed")
	}
	for _, it := range c.expandAll(c.Store, c.args) {
		passes := c.flags["-e"] ||
			c.flags["-d"] && it.isFolder() || c.flags["-f"] && !it.isFolder() ||
			c.flags["-s"] && it.Size > 0 || c.flags["-z"] && it.Size == 0
		if !it.exists || !passes {
			c.status = statusFailed
		}
	}
	return nil
}
