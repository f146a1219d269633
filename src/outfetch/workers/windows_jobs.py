"""Windows job objects, which cap a process's memory and end it with its parent. Empty on other systems."""

import sys

if sys.platform == "win32":
    import ctypes
    from collections.abc import Callable
    from ctypes import wintypes

    _EXTENDED_LIMIT_INFORMATION = 9
    _LIMIT_PROCESS_MEMORY = 0x100
    _LIMIT_DIE_ON_UNHANDLED_EXCEPTION = 0x400  # No dialog waits for a click after a crash.
    _LIMIT_KILL_ON_JOB_CLOSE = 0x2000
    _PROCESS_TERMINATE = 0x1
    _PROCESS_SET_QUOTA = 0x100

    class _BasicLimits(ctypes.Structure):
        _fields_ = (
            ("PerProcessUserTimeLimit", ctypes.c_int64),
            ("PerJobUserTimeLimit", ctypes.c_int64),
            ("LimitFlags", wintypes.DWORD),
            ("MinimumWorkingSetSize", ctypes.c_size_t),
            ("MaximumWorkingSetSize", ctypes.c_size_t),
            ("ActiveProcessLimit", wintypes.DWORD),
            ("Affinity", ctypes.c_size_t),
            ("PriorityClass", wintypes.DWORD),
            ("SchedulingClass", wintypes.DWORD),
        )

    class _ExtendedLimits(ctypes.Structure):
        _fields_ = (
            ("BasicLimitInformation", _BasicLimits),
            ("IoInfo", ctypes.c_uint64 * 6),
            ("ProcessMemoryLimit", ctypes.c_size_t),
            ("JobMemoryLimit", ctypes.c_size_t),
            ("PeakProcessMemoryUsed", ctypes.c_size_t),
            ("PeakJobMemoryUsed", ctypes.c_size_t),
        )

    _kernel32 = ctypes.WinDLL("kernel32")
    _kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = wintypes.HANDLE

    def end_with_parent(pid: int) -> Callable[[], object]:
        """End `pid`, and all that it starts from now on, when this process ends or calls the result."""
        job = _confine(pid, _LIMIT_KILL_ON_JOB_CLOSE)
        return lambda: _kernel32.CloseHandle(job)

    def cap_own_memory(memory_bytes: int) -> None:
        """The child does this itself, since the process that its parent started may be only a venv's launcher."""
        _confine(
            _kernel32.GetCurrentProcessId(), _LIMIT_PROCESS_MEMORY | _LIMIT_DIE_ON_UNHANDLED_EXCEPTION, memory_bytes
        )

    def _confine(pid: int, flags: int, memory_bytes: int = 0) -> wintypes.HANDLE:
        """Put a process in a new job. Where a sandbox forbids that, the process runs without one."""
        job = wintypes.HANDLE(_kernel32.CreateJobObjectW(None, None))
        limits = _ExtendedLimits(_BasicLimits(LimitFlags=flags), ProcessMemoryLimit=memory_bytes)
        _kernel32.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits))
        process = wintypes.HANDLE(_kernel32.OpenProcess(_PROCESS_TERMINATE | _PROCESS_SET_QUOTA, False, pid))
        _kernel32.AssignProcessToJobObject(job, process)
        _kernel32.CloseHandle(process)
        return job
