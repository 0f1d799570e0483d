/* libexec/guard: reads its job, and becomes the three processes of protocol.h. */
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/confine.h"
#include "guard/fs.h"
#include "guard/git_view.h"
#include "guard/history.h"
#include "guard/lift.h"
#include "guard/migrate.h"
#include "guard/mounter.h"
#include "guard/outside.h"
#include "guard/places.h"
#include "guard/records.h"
#include "guard/rules.h"
#include "guard/search.h"
#include "guard/view.h"

enum {
	JOB_SIZE_MAX = 64 << 20,
	/* The command waits for so much of the search; for more if no earlier run has made one. */
	SEARCHED_FIRST = 60,
	SEARCHED_FIRST_ONCE = 1500,
	/* What was written is judged after this pause. */
	SETTLE_MS = 20,
	MOUNTER_TIMEOUT_S = 20
};

static struct {
	struct host host;
	struct guard guard;
	covers_rows rows;
	struct loop loop;
	bool ended;
} server;

static int read_job(struct error *err)
{
	struct guard_plan plan = { 0 };
	struct buffer job = { 0 };
	strings shares = { 0 };

	if (host_probe(&server.host, err) < 0)
		return -1;
	file_read(STDIN_FILENO, JOB_SIZE_MAX, &job);

	strings fields = buffer_fields(&job);

	list_each (field, &fields) {
		const char *text = *field + 1;

		if (**field == JOB_PROJECT)
			server.host.project = text;
		else if (**field == JOB_TARGET)
			list_add(&server.rows, (struct covers_row){ text });
		else if (**field == JOB_SOURCE && server.rows.count)
			server.rows.items[server.rows.count - 1].source = text;
		else if (**field)
			list_add(&plan.rules,
				 (struct guard_rule){ (enum guard_rule_kind) * *field, text });
	}
	if (!server.host.project)
		return error_set(err, "this program is started by dev-sandbox");
	list_each (row, &server.rows)
		if (row->source && !text_equal(row->source, server.host.project))
			list_add(&shares, row->source);
	if (guard_open(&server.host, &server.guard, err) < 0)
		return -1;
	rules_load(&server.guard, &plan, &shares);
	list_append(&fields, &server.guard.targets);
	list_each (rule, &server.guard.rules)
		list_append(&fields, &rule->words);
	list_each (field, &fields)
		server.guard.hash = server.guard.hash * 31 + text_hash(*field);
	return migrate_state(&server.guard, err);
}

static void on_exempted(struct watch *watch, short ready)
{
	watch->events = 0;
	search_note_start();
	message_notify(GUARD_SERVER_FD, GUARD_DONE, 0);
}

static void on_end(struct watch *watch, short ready)
{
	server.ended = true;
}

static void on_settle(struct watch *watch, short ready)
{
	if (!git_view_has_locks() && !lift_git_is_working())
		view_settle();
}

static int start(int mounter_fd, struct error *err)
{
	struct guard *guard = &server.guard;
	auto_free char *record = path_join(guard->state, "places");
	bool searched_before = access(record, F_OK) == 0;

	if (confine_server(guard, err) < 0)
		return -1;
	guard_lock(guard);
	if (records_enter(guard)) {
		records_tidy(guard);
		history_forget(guard);
	}
	guard_unlock(guard);
	view_start(guard, CONFINE_SCRATCH);
	lift_start(guard, &server.loop);
	covers_start(guard, &server.loop, &server.rows, mounter_fd);
	search_start(guard, &server.loop);
	if (covers_add_list() < 0)
		return error_errno(err, "the guard cannot mount its file system");
	if (places_start(guard, &server.loop, err) < 0)
		return -1;
	search_begin(searched_before ? SEARCHED_FIRST : SEARCHED_FIRST_ONCE);
	loop_add(&server.loop, (struct watch){ covers_await_exempted(), POLLIN, 0, on_exempted });
	return 0;
}

static int serve(int mounter_fd, struct error *err)
{
	struct watch *settler = loop_add(&server.loop, (struct watch){ -1, .handle = on_settle });
	int result = start(mounter_fd, err);
	bool started = result == 0;

	loop_add(&server.loop, (struct watch){ GUARD_SERVER_FD, POLLIN, 0, on_end });
	while (result == 0 && !server.ended && (result = places_check(err)) == 0) {
		loop_step(&server.loop);
		if (view_is_unsettled() && !settler->deadline_ms)
			settler->deadline_ms = loop_now_ms() + SETTLE_MS;
	}
	if (result < 0)
		message_fail(GUARD_SERVER_FD, GUARD_FAILED, err);
	/* The sandbox is being killed. Until then its requests wait. */
	file_is_ready(GUARD_SERVER_FD, POLLIN, -1);
	if (started) {
		fs_end_all();
		places_note_end();
		lift_end(NULL, NULL);
		git_view_unlock_all();
		view_settle();
		places_finish();
	}
	guard_lock(&server.guard);
	if (records_leave(&server.guard))
		records_tidy(&server.guard);
	guard_unlock(&server.guard);
	/* The other two end with their sockets. After a failure, the mounter may be stuck. */
	close(mounter_fd);
	close(server.guard.outside_fd);
	while (waitpid(-1, NULL, result < 0 ? WNOHANG : 0) > 0)
		continue;
	return message_notify(GUARD_SERVER_FD, GUARD_DONE, 0);
}

static int split(struct error *err)
{
	int mounter[2], outside[2];
	pid_t pid;

	if (message_pair(mounter) < 0 || message_pair(outside) < 0 || (pid = fork()) < 0)
		return error_errno(err, "cannot start the guard");
	if (pid == 0) {
		file_close_others((int[]){ GUARD_MOUNTER_FD, mounter[1] }, 2);
		mounter_run(GUARD_MOUNTER_FD, mounter[1]);
		_exit(0);
	}
	if (read_job(err) < 0)
		return -1;
	if ((pid = fork()) < 0)
		return error_errno(err, "cannot start the guard");
	if (pid == 0) {
		file_close_others(&outside[1], 1);
		outside_serve(&server.guard, outside[1]);
		_exit(0);
	}
	file_close_others((int[]){ GUARD_SERVER_FD, mounter[0], outside[0], server.guard.lock_fd },
			  4);
	setsockopt(mounter[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ MOUNTER_TIMEOUT_S },
		   sizeof(struct timeval));
	server.guard.outside_fd = outside[0];
	server.guard.supervisor_fd = GUARD_SERVER_FD;
	return serve(mounter[0], err);
}

int main(void)
{
	struct error err;

	/* A lease signals its holder. */
	signal(SIGIO, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	file_raise_limit();
	if (split(&err) == 0)
		return 0;
	if (message_fail(GUARD_SERVER_FD, GUARD_FAILED, &err) < 0)
		say("%s", err.text);
	return STATUS_FAILED;
}
