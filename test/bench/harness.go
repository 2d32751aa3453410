package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
)

// harness is as much of testing.TB as testenv and node use, so that a program can use them too.
type harness struct {
	testing.TB
	mu       sync.Mutex
	failed   bool
	cleanups []func()
}

// do runs work, which Fatal and Skipf may end early, and then cleans up.
func (h *harness) do(work func()) {
	var running sync.WaitGroup
	running.Go(work)
	running.Wait()
	for _, cleanup := range slices.Backward(h.cleanups) {
		running.Go(cleanup)
		running.Wait()
	}
}

func (h *harness) Helper()                { /* there is no stack trace to trim */ }
func (h *harness) Failed() bool           { return h.failed }
func (h *harness) Cleanup(cleanup func()) { h.cleanups = append(h.cleanups, cleanup) }
func (h *harness) Fatal(args ...any)      { h.Fatalf("%s", fmt.Sprint(args...)) }

func (h *harness) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (h *harness) Errorf(format string, args ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failed = true
	h.Logf(format, args...)
}

func (h *harness) Fatalf(format string, args ...any) {
	h.Errorf(format, args...)
	runtime.Goexit()
}

func (h *harness) Skipf(format string, args ...any) {
	fmt.Printf("\nNot measured: it "+format+".\n", args...)
	runtime.Goexit()
}

func (h *harness) TempDir() string {
	dir, err := os.MkdirTemp("", "kubeparcel-bench-")
	if err != nil {
		h.Fatal(err)
	}
	h.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
