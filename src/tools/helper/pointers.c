#include "tools/helper/pointers.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "store/store.h"
#include "tools/helper/original.h"

#define RECORD "git-pointers"
#define RECORD_FORMAT "dev-sandbox git-pointers 1\n"

enum {
	RECORD_SIZE_MAX = 16 << 20,
	/* As in git. */
	ALTERNATES_DEPTH_MAX = 5
};

struct pointers pointers_open(struct derived *derived)
{
	auto_free char *path = store_path(&derived->host, RECORD);
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	struct pointers pointers = { derived, .recorded = fd >= 0 || errno != ENOENT };
	struct buffer record = { 0 };

	if (fd >= 0 && file_read(fd, RECORD_SIZE_MAX, &record) == 0 &&
	    text_equal(record.data, RECORD_FORMAT))
		pointers.known = buffer_fields(&record);
	buffer_add_field(&pointers.seen, RECORD_FORMAT);
	return pointers;
}

bool pointers_trust(struct pointers *pointers, const char *name, const char *value)
{
	auto_free char *field = text_format("%s=%s", name, value);

	buffer_add_field(&pointers->seen, field);
	if (!pointers->recorded || strings_have(&pointers->known, field))
		return true;
	if (*value == '/' || *value == '~') {
		derived_note(pointers->derived, "origin", text_format("git's %s", name));
		original_note_missed(
			pointers->derived, value,
			"a run with --no-guard could have written this; --ro shares it");
	}
	return false;
}

static void follow_alternates(struct pointers *pointers, const char *objects, int depth)
{
	struct derived *derived = pointers->derived;
	auto_free char *file = path_join(objects, "info/alternates");
	struct original original = original_read(derived, file);
	const char *text = original.writable && !depth
				   ? file_read_text(AT_FDCWD, file, RECORD_SIZE_MAX)
				   : original.text;
	strings lines = text_split(text ? text : "", "\r\n");

	list_each (line, &lines) {
		const char *lender = path_absolute(objects, *line);

		/* Nothing but a repository's objects is ever shared in this way. */
		if (**line == '#' || !text_equal(path_name(lender), "objects") ||
		    access(path_absolute(lender, "../HEAD"), F_OK) < 0 ||
		    !pointers_trust(pointers, "objects/info/alternates", lender))
			continue;
		derived_note(derived, "origin", "git's objects/info/alternates");
		derived_note(derived, "path", lender);
		if (depth < ALTERNATES_DEPTH_MAX)
			follow_alternates(pointers, lender, depth + 1);
	}
}

void pointers_follow_alternates(struct pointers *pointers, const char *objects)
{
	follow_alternates(pointers, objects, 0);
}

void pointers_close(struct pointers *pointers)
{
	struct derived *derived = pointers->derived;

	if (pointers->recorded || derived->preview ||
	    !derived_find(&derived->job.inputs, "unguarded"))
		return;

	auto_close int fd = store_look(&derived->host, "");

	if (file_replace(fd, RECORD, pointers->seen.data, pointers->seen.length, 0600) < 0)
		derived->failure = errno;
}
