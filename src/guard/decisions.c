#include "guard/decisions.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

/* Then a letter, the mode in octal, 0, the path, and two NULs. */
#define RECORD_START "dev-sandbox guard 1\n"

static char *path_of(const struct guard *guard, const char *kind, const char *path,
		     const struct content *version)
{
	auto_free char *id = content_id(version, guard_relative(guard->host, path));

	return text_format("%s/%s/%s", guard->state, kind, id);
}

bool decision_exists(const struct guard *guard, const char *kind, const char *path,
		     const struct content *version)
{
	auto_free char *marker = path_of(guard, kind, path, version);
	struct stat status;

	return file_status(AT_FDCWD, marker, &status) == 0;
}

int decision_add(const struct guard *guard, const char *kind, const char *path,
		 const struct content *version)
{
	auto_free char *marker = path_of(guard, kind, path, version);

	return content_write(marker, S_IFREG | 0600, "", 0);
}

int decision_reject(const struct guard *guard, const char *path, const char *from)
{
	auto_content version = content_read(from);
	auto_free char *directory = path_of(guard, DECIDED_REJECTED, path, &version);
	auto_free char *content = path_join(directory, "content"),
		       *name = path_join(directory, "record");
	auto_close int fd = S_ISLNK(version.mode)
				    ? file_in_memory(version.bytes.data, version.bytes.length)
				    : file_open(AT_FDCWD, from, O_RDONLY);
	struct buffer record = { 0 };

	buffer_format(&record, RECORD_START "A %o 0 ", version.mode);
	buffer_add_field(&record, guard_relative(guard->host, path));
	buffer_add_field(&record, "");

	auto_free char *bytes = record.data;

	/* The record comes last, so that whatever has one is whole. */
	if (content_write_fd(content, S_IFREG | 0600, fd) < 0)
		return -1;
	return content_write(name, S_IFREG | 0600, bytes, record.length);
}

char *decision_read_record(const char *directory, mode_t *mode)
{
	auto_free char *name = path_join(directory, "record");
	auto_content record = content_read(name);
	const char *at = record.mode ? text_after(record.bytes.data, RECORD_START) : NULL;
	char *rest;

	if (!at || !*at)
		return NULL;
	*mode = (mode_t)strtoul(at + 1, &rest, 8);
	at = text_after(rest, " 0 ");
	return at && (S_ISREG(*mode) || S_ISLNK(*mode)) ? text_copy(at) : NULL;
}
