/*
 * The system calls by name, for x86-64, i386 and aarch64. Any that is not here fails with ENOSYS.
 * That includes clone3, whose flags a filter cannot see: C libraries then use clone.
 */
#pragma once

static const char calls_allowed[] =
	/* Files. */
	"access faccessat faccessat2 chdir fchdir getcwd umask chmod fchmod fchmodat fchmodat2 "
	"chown chown32 fchown fchown32 fchownat lchown lchown32 open openat openat2 creat close "
	"close_range dup dup2 dup3 fcntl fcntl64 flock ioctl read readv pread64 preadv preadv2 "
	"write writev pwrite64 pwritev pwritev2 lseek _llseek sendfile sendfile64 splice tee "
	"vmsplice copy_file_range truncate truncate64 ftruncate ftruncate64 fallocate fadvise64 "
	"fadvise64_64 readahead cachestat fsync fdatasync sync syncfs sync_file_range stat stat64 "
	"lstat lstat64 fstat fstat64 newfstatat fstatat64 statx statfs statfs64 fstatfs fstatfs64 "
	"getdents getdents64 mkdir mkdirat mknod mknodat rmdir link linkat unlink unlinkat symlink "
	"symlinkat readlink readlinkat rename renameat renameat2 utime utimes futimesat utimensat "
	"utimensat_time64 getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr listxattr "
	"llistxattr flistxattr removexattr lremovexattr fremovexattr name_to_handle_at pipe pipe2 "
	"memfd_create inotify_init inotify_init1 inotify_add_watch inotify_rm_watch io_setup "
	"io_destroy io_submit io_cancel io_getevents io_pgetevents io_pgetevents_time64 "
	/* Waiting. */
	"poll ppoll ppoll_time64 select _newselect pselect6 pselect6_time64 epoll_create "
	"epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2 futex "
	"futex_time64 futex_waitv futex_wait futex_wake futex_requeue "
	/* Memory. */
	"brk mmap mmap2 munmap mremap mprotect madvise mincore msync mlock mlock2 munlock mlockall "
	"munlockall mseal membarrier mbind get_mempolicy set_mempolicy pkey_alloc pkey_free "
	"pkey_mprotect map_shadow_stack remap_file_pages "
	/* Processes. */
	"clone fork vfork unshare execve execveat exit exit_group wait4 waitid waitpid getpid "
	"getppid gettid getpgid getpgrp setpgid getsid setsid set_tid_address get_robust_list "
	"set_robust_list rseq arch_prctl get_thread_area set_thread_area prctl personality "
	"getrlimit ugetrlimit setrlimit prlimit64 getrusage times getpriority setpriority nice "
	"ioprio_get ioprio_set getcpu sched_yield sched_getaffinity sched_setaffinity "
	"sched_getattr sched_setattr sched_getparam sched_setparam sched_getscheduler "
	"sched_setscheduler sched_get_priority_max sched_get_priority_min sched_rr_get_interval "
	"sched_rr_get_interval_time64 pidfd_open process_mrelease uname sysinfo getrandom "
	"restart_syscall "
	/* Debuggers. They see only the sandbox's processes. */
	"ptrace process_vm_readv process_vm_writev pidfd_getfd kcmp "
	/* Identity, which without capabilities can only be kept or given up. */
	"getuid getuid32 geteuid geteuid32 getgid getgid32 getegid getegid32 getresuid getresuid32 "
	"getresgid getresgid32 getgroups getgroups32 setuid setuid32 setgid setgid32 setreuid "
	"setreuid32 setregid setregid32 setresuid setresuid32 setresgid setresgid32 setfsuid "
	"setfsuid32 setfsgid setfsgid32 setgroups setgroups32 capget capset seccomp "
	"landlock_create_ruleset landlock_add_rule landlock_restrict_self "
	/* Signals. */
	"kill tkill tgkill pidfd_send_signal rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending "
	"rt_sigsuspend rt_sigtimedwait rt_sigtimedwait_time64 rt_sigqueueinfo rt_tgsigqueueinfo "
	"sigaction sigprocmask sigreturn sigpending sigsuspend signal sigaltstack signalfd "
	"signalfd4 pause "
	/* Time. */
	"time gettimeofday clock_gettime clock_gettime64 clock_getres clock_getres_time64 nanosleep "
	"clock_nanosleep clock_nanosleep_time64 alarm getitimer setitimer timer_create timer_delete "
	"timer_getoverrun timer_gettime timer_gettime64 timer_settime timer_settime64 "
	"timerfd_create timerfd_gettime timerfd_gettime64 timerfd_settime timerfd_settime64 "
	"adjtimex clock_adjtime clock_adjtime64 "
	/* Sockets. */
	"socket socketpair socketcall bind listen accept accept4 connect shutdown getsockname "
	"getpeername getsockopt setsockopt sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg "
	"recvmmsg_time64 "
	/* IPC, in a namespace of its own. */
	"ipc shmget shmat shmdt shmctl semget semop semctl semtimedop semtimedop_time64 msgget "
	"msgsnd msgrcv msgctl mq_open mq_unlink mq_notify mq_getsetattr mq_timedsend "
	"mq_timedsend_time64 mq_timedreceive mq_timedreceive_time64";

/* Allowed with `nested`, and otherwise refused with EPERM. */
static const char calls_nested[] =
	"mount umount2 pivot_root chroot setns open_tree move_mount mount_setattr fsopen fsconfig "
	"fsmount fspick sethostname setdomainname";

/* Refused with EPERM, so that programs report a denial and not an old kernel. */
static const char calls_refused[] =
	"keyctl add_key request_key bpf perf_event_open userfaultfd io_uring_setup io_uring_enter "
	"io_uring_register open_by_handle_at syslog";
