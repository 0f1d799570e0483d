/* The helper's half of store/derived.h. */
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/tree.h"
#include "store/derived.h"
#include "store/derived_stamp.h"

enum {
	FIRST_INPUT = 3
};

static void begin_stamp(struct derived *derived)
{
	auto_free char *heading = stamp_heading(&derived->job);

	free(buffer_take(&derived->stamp));
	buffer_add_field(&derived->stamp, heading);
}

int derived_open(struct derived *derived, struct error *err)
{
	struct buffer input = { 0 };
	strings fields = { 0 };

	*derived = (struct derived){ 0 };
	if (file_read(STDIN_FILENO, STAMP_SIZE_MAX, &input) == 0)
		fields = buffer_fields(&input);
	if (fields.count < FIRST_INPUT)
		return error_set(err, "this program is started by dev-sandbox");
	if (host_probe(&derived->host, err) < 0)
		return -1;
	derived->host.project = fields.items[0];
	derived->job.directory = fields.items[1];
	derived->preview = text_equal(fields.items[2], "preview");
	strings_add_argv(&derived->job.inputs, fields.items + FIRST_INPUT);
	begin_stamp(derived);
	derived->dir_fd = file_lock_directory(AT_FDCWD, derived->job.directory);
	if (derived->dir_fd < 0 ||
	    (derived->files_fd = file_make_directory(derived->dir_fd, DERIVED_FILES, 0700)) < 0)
		return error_errno(err, "cannot use %s", derived->job.directory);
	return 0;
}

void derived_depend(struct derived *derived, const char *path)
{
	struct timespec now, tick;
	struct stat status;
	auto_free char *field = stamp_field(path, &status);

	buffer_add_field(&derived->stamp, field);
	/* A second change within one tick of the file system's clock would leave no trace. */
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	if (status.st_ctim.tv_sec == now.tv_sec && status.st_ctim.tv_nsec >= now.tv_nsec)
		nanosleep(&tick, NULL);
}

void derived_note(struct derived *derived, const char *name, const char *value)
{
	auto_free char *field = text_format("#%s=%s", name, value);

	buffer_add_field(&derived->stamp, field);
}

void derived_write(struct derived *derived, const char *name, const char *text)
{
	auto_free char *before = file_read_text(derived->files_fd, name, strlen(text));

	if (!text_equal(before, text) &&
	    file_replace(derived->files_fd, name, text, strlen(text), 0600) < 0 &&
	    !derived->failure)
		derived->failure = errno;
	list_add(&derived->written, name);
}

int derived_save(struct derived *derived, struct error *err)
{
	if (derived->written.count)
		tree_remove_others(derived->files_fd, ".", &derived->written);
	/* No file has this stamp. The notes can still be read. */
	if (derived->incomplete)
		buffer_add_field(&derived->stamp, "incomplete");
	errno = derived->failure;
	if (errno || file_replace(derived->dir_fd, STAMP_FILE, derived->stamp.data,
				  derived->stamp.length, 0600) < 0)
		return error_errno(err, "cannot write to %s", derived->job.directory);
	begin_stamp(derived);
	return 0;
}
