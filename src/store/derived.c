/* The launcher's half of store/derived.h. The helper's half is in derived_helper.c. */
#include "store/derived.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/tree.h"
#include "store/derived_stamp.h"
#include "store/store.h"

void derived_add(strings *list, const char *name, const char *value)
{
	char *item = must(malloc(strlen(name) + strlen(value) + sizeof "="));

	stpcpy(stpcpy(stpcpy(item, name), "="), value);
	list_add(list, item);
}

strings derived_find_all(const strings *list, const char *name)
{
	strings values = { 0 };

	list_each (item, list) {
		const char *rest = text_after(*item, name);

		if (rest && *rest == '=')
			list_add(&values, rest + 1);
	}
	return values;
}

const char *derived_find(const strings *list, const char *name)
{
	strings values = derived_find_all(list, name);
	const char *last = values.count ? values.items[values.count - 1] : NULL;

	free(values.items);
	return last;
}

uint64_t derived_key(const struct derived_job *job)
{
	uint64_t key = 0;

	list_each (input, &job->inputs)
		key = (key ^ text_hash(*input)) * 0x9e3779b97f4a7c15 + 1;
	return key;
}

static bool is_unchanged(const char *field)
{
	const char *space = strchr(field, ' ');
	struct stat status;
	auto_free char *now = space ? stamp_field(space + 1, &status) : NULL;

	return text_equal(now, field);
}

bool derived_is_current(const struct derived_job *job, strings *notes)
{
	auto_free char *path = path_join(job->directory, STAMP_FILE), *heading = stamp_heading(job);
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	struct buffer stamp = { 0 };
	bool read = fd >= 0 && file_read(fd, STAMP_SIZE_MAX, &stamp) == 0;
	auto_free char *data = stamp.data;
	bool current = true;

	if (!read || !text_equal(data, heading))
		return false;
	for (char *field = data; (field += strlen(field) + 1) < data + stamp.length;) {
		if (*field != '#')
			current = current && is_unchanged(field);
		else if (notes)
			list_add(notes, text_copy(field + 1));
	}
	return current;
}

/* The helper's standard input has the project, the directory, the use and then the inputs. */
static pid_t start(const struct host *host, const struct derived_job *job, enum derived_use use,
		   int error_fd, struct error *err)
{
	struct buffer fields = { 0 };

	buffer_add_field(&fields, host->project);
	buffer_add_field(&fields, job->directory);
	buffer_add_field(&fields, use == DERIVED_PREVIEW ? "preview" : "keep");
	list_each (input, &job->inputs)
		buffer_add_field(&fields, *input);

	auto_free char *data = fields.data;
	auto_close int fd = file_in_memory(data, fields.length);

	if (fd < 0)
		return error_errno(err, "cannot hand a job to %s", job->argv.items[0]);
	return process_start(&(struct program){ .argv = job->argv.items,
						.fds = (int[]){ fd, -1, error_fd },
						.fd_count = 3,
						.background = true },
			     err);
}

pid_t derived_start(const struct host *host, const struct derived_job *job, int error_fd,
		    struct error *err)
{
	return start(host, job, DERIVED_KEEP, error_fd, err);
}

static int run(const struct host *host, const struct derived_job *job, enum derived_use use,
	       strings *notes, struct error *err)
{
	pid_t pid = start(host, job, use, STDERR_FILENO, err);

	if (pid < 0)
		return -1;
	/* The helper has said why. */
	if (process_wait(pid) != 0)
		return error_set(err, "your settings could not be prepared for the sandbox");
	derived_is_current(job, notes);
	return 0;
}

static int preview(const struct host *host, struct derived_job job, strings *notes,
		   struct error *err)
{
	char directory[] = "/tmp/dev-sandbox-preview-XXXXXX";

	job.directory = mkdtemp(directory);
	if (!job.directory)
		return error_errno(err, "cannot make a directory in /tmp");

	int result = run(host, &job, DERIVED_PREVIEW, notes, err);

	tree_remove(AT_FDCWD, directory);
	return result;
}

int derived_update(const struct host *host, const struct derived_job *job, enum derived_use use,
		   strings *notes, struct error *err)
{
	struct store store;

	*notes = (strings){ 0 };
	if (derived_is_current(job, notes))
		return 0;
	strings_free(notes);
	*notes = (strings){ 0 };
	if (use == DERIVED_PREVIEW)
		return preview(host, *job, notes, err);
	/* A project's state must not exist without its record. */
	if (store_open(host, &store, err) < 0)
		return -1;

	int result = run(host, job, use, notes, err);

	store_close(&store);
	return result;
}
