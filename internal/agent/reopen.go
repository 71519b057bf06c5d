package agent

// ReopensSessions reports whether Interactive can continue the session of one of the runtime's runs.
func (p Profile) ReopensSessions() bool { return p.interactive != nil && len(p.Home.Sessions) > 0 }
