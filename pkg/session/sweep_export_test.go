package session

import "time"

// How far a test's search gets must not depend on how busy the machine is.
func init() { sweepTime = 3 * time.Minute }
