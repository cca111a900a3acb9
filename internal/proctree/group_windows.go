package proctree

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ResumeThread would need the first thread's handle, which os/exec closes.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// group is a job object. Only we hold it, so Windows closes it when we end.
type group struct {
	job windows.Handle
	// dying holds the killed processes by id, since one can leave the job's list before its files are closed.
	dying map[uintptr]windows.Handle
}

func prepare(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP
}

func (g *group) adopt(leader *os.Process) (err error) {
	g.dying = map[uintptr]windows.Handle{}
	g.job, err = windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	err = setLimits(g.job, uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits))
	if err != nil {
		return err
	}
	gone := leader.WithHandle(func(process uintptr) { err = g.admit(process) })
	if gone != nil {
		return gone
	}
	return err
}

func (g *group) admit(process uintptr) error {
	err := windows.AssignProcessToJobObject(g.job, windows.Handle(process))
	if err != nil {
		return err
	}
	status, _, _ := ntResumeProcess.Call(process)
	if status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// kill kills the job, and reports whether any of it has yet to go.
func (g *group) kill(leader *os.Process) bool {
	members := g.members()
	for _, id := range members {
		if g.dying[id] == 0 {
			g.dying[id], _ = windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(id)) // It may have gone.
		}
	}
	_ = windows.TerminateJobObject(g.job, 1) // What survives is still listed.
	_ = leader.Kill()                        // It may not have been adopted.
	for _, process := range g.dying {
		state, _ := windows.WaitForSingleObject(process, 0)
		if state == uint32(windows.WAIT_TIMEOUT) {
			return true
		}
	}
	return len(members) > 0
}

// members lists the job's processes, or as many as fit.
func (g *group) members() []uintptr {
	if g.job == 0 {
		return nil // To Windows, 0 means the job that we ourselves are in.
	}
	var list struct {
		assigned, listed uint32
		ids              [1024]uintptr
	}
	listProcesses(g.job, uintptr(unsafe.Pointer(&list)), unsafe.Sizeof(list))
	return list.ids[:list.listed]
}

func (g *group) release() {
	for _, process := range g.dying {
		_ = windows.CloseHandle(process)
	}
	_ = windows.CloseHandle(g.job)
}

// These two take an address as a number. The directive keeps what it points at in place.

//go:uintptrescapes
func setLimits(job windows.Handle, limits, size uintptr) error {
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, limits, uint32(size))
	return err
}

//go:uintptrescapes
func listProcesses(job windows.Handle, list, size uintptr) {
	_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicProcessIdList, list, uint32(size), nil) // A list that is too short is still filled.
}
