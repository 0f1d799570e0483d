#include "run/keeping.h"

#include <poll.h>

#include "base/file.h"
#include "base/process.h"
#include "sandbox/keeper.h"
#include "sandbox/protocol.h"

enum {
	/* A command that ends sooner does not pay for a keeper. */
	DELAY_MS = 10
};

static void on_failure(struct watch *watch, short ready)
{
	struct message message;
	struct error err;
	bool told = message_receive(watch->fd, &message) > 0;

	watch->events = 0;
	error_set(&err, "%s; the sandbox was stopped",
		  told ? message.text : "the keeper of covered files was killed");
	run_abort(watch->context, &err);
}

void keeping_start(void *context)
{
	struct keeping *keeping = context;
	const int *fds = keeping->ready.fds;
	pid_t parent = getpid();
	struct error err;
	int ends[2];

	if (!keeper_is_needed(keeping->run->plan) || keeping->pid)
		return;
	if (message_pair(ends) < 0 || (keeping->pid = fork()) < 0) {
		error_errno(&err, "cannot start the keeper of covered files");
		run_abort(keeping->run, &err);
		return;
	}
	if (keeping->pid == 0) {
		file_close_others((int[]){ ends[1], fds[0], fds[1], fds[2] }, 4);
		close_range(0, 2, 0);
		/* It goes on while the user's job is stopped. */
		setsid();
		keeper_run(keeping->run->plan, fds, parent, &err);
		message_fail(ends[1], SESSION_FAILED, &err);
		_exit(STATUS_FAILED);
	}
	close(ends[1]);
	loop_add(&keeping->run->loop,
		 (struct watch){ ends[0], POLLIN, .handle = on_failure, .context = keeping->run });
}

void keeping_add(struct keeping *keeping, mount_list *rows)
{
	if (!rows->count || keeping->ready.fd_count != KEEPER_FDS)
		return;
	list_each (row, rows)
		row->order = SIZE_MAX - keeping->added++;

	pid_t pid = fork();

	if (pid == 0) {
		keeper_add(keeping->run->plan, keeping->ready.fds, rows);
		_exit(0);
	}
	if (pid > 0)
		process_wait(pid);
}

static void on_due(struct watch *watch, short ready)
{
	keeping_start(watch->context);
}

void keeping_schedule(struct keeping *keeping, struct run *run)
{
	keeping->run = run;
	loop_add(&run->loop, (struct watch){ -1, 0, loop_now_ms() + DELAY_MS, on_due, keeping });
}
