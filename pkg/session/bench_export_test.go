package session

// Trips counts the protocol's round trips so far.
func (s *Session) Trips() int64 { return s.browser.conn.Trips() }
