package proctree_test

import (
	"testing"
	"time"
)

func TestTheTreeEndsWhenItsOwnerIsKilled(t *testing.T) {
	t.Parallel()
	f := newFamily(t.Context(), t, "owner")
	noError(t, f.Start())
	f.awaitReady()
	f.wantLiving(generations...)
	noError(t, f.Process.Kill())
	_ = f.Wait()
	deadline := time.Now().Add(30 * time.Second)
	for len(f.living()) > 0 && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
	f.wantLiving()
}
