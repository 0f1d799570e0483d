#include "agent/job.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"

enum {
	JOB_SIZE_MAX = 64 << 20,
	HEAD_FIELDS = 3,
	RULE_FIELDS = 4
};

pid_t job_start(const struct host *host, const struct agent_job *job, const char *verb,
		bool background, struct error *err)
{
	auto_free char *helper = host_libexec(host, "agent");
	auto_free char *key = text_format("%" PRIx64, job->key);
	struct buffer text = { 0 };

	buffer_add_field(&text, host->project);
	buffer_add_field(&text, job->directory);
	buffer_add_field(&text, key);
	list_each (rule, &job->rules) {
		buffer_add_field(&text, keys[rule->key].name);
		buffer_add_field(&text, rule->value);
		buffer_add_field(&text, rule->second);
		buffer_add_field(&text, rule->origin);
	}

	auto_free char *data = text.data;
	auto_close int fd = file_in_memory(data, text.length);

	if (fd < 0)
		return error_errno(err, "cannot hand a job to %s", helper);
	/* In a session of its own: cutting a refresh short would lose the login. */
	return process_start(
		&(struct program){ .argv = (const char *[]){ helper, verb, NULL },
				   .fds = (int[]){ fd, -1, background ? -1 : STDERR_FILENO },
				   .fd_count = 3,
				   .background = true },
		err);
}

static void add_rule(struct work *work, const char *const *field)
{
	for (enum key_id id = 0; id < KEY_COUNT; id++)
		if (text_equal(keys[id].section, "agent") && text_equal(keys[id].name, field[0]))
			list_add(&work->rules.all,
				 (struct setting){ id, .value = field[1], .second = field[2],
						   .origin = field[3] });
}

int job_receive(struct work *work, struct error *err)
{
	struct buffer text = { 0 };
	strings fields = { 0 };

	if (file_read(STDIN_FILENO, JOB_SIZE_MAX, &text) == 0)
		fields = buffer_fields(&text);
	if (fields.count <= HEAD_FIELDS || (fields.count - HEAD_FIELDS) % RULE_FIELDS)
		return error_set(err, "this program is started by dev-sandbox");
	if (host_probe(&work->host, err) < 0)
		return -1;
	work->host.project = fields.items[0];
	work->job.directory = fields.items[1];
	work->job.key = strtoull(fields.items[2], NULL, 16);
	for (size_t i = HEAD_FIELDS; i < fields.count; i += RULE_FIELDS)
		add_rule(work, fields.items + i);

	work->dir_fd = file_lock_directory(AT_FDCWD, work->job.directory);
	if (work->dir_fd < 0 ||
	    (work->files_fd = file_make_directory(work->dir_fd, AGENT_FILES, 0700)) < 0)
		return error_errno(err, "cannot use %s", work->job.directory);
	return 0;
}
