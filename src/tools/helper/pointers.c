#include "tools/helper/pointers.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "config/quote.h"
#include "config/settings.h"
#include "store/store.h"
#include "store/written.h"
#include "tools/helper/gitfile.h"
#include "tools/helper/original.h"

#define RECORD "git-pointers"
#define RECORD_FORMAT "dev-sandbox git-pointers 1\n"
#define UNGUARDED "unguarded"
#define HARMLESS_NAMES                                                                             \
	"*ignore *ignore[-_.]* *exclude *excludes *attributes *gitmessage* *template *template.txt *mailmap *signers"

enum {
	RECORD_SIZE_MAX = 16 << 20,
	/* As in git. */
	ALTERNATES_DEPTH_MAX = 5
};

struct pointers pointers_open(struct derived *derived)
{
	auto_free char *path = store_path(&derived->host, RECORD);
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	struct pointers pointers = { derived };
	struct buffer record = { 0 };

	if (fd >= 0 && file_read(fd, RECORD_SIZE_MAX, &record) == 0 &&
	    text_equal(record.data, RECORD_FORMAT))
		pointers.known = buffer_fields(&record);
	else
		list_add(&pointers.known, RECORD_FORMAT);
	pointers.stored = pointers.known.count;
	return pointers;
}

static bool gives_little_away(const char *name, const char *value)
{
	strings harmless = text_split(HARMLESS_NAMES, " ");

	return gitfile_is_include(name) ||
	       (!strchr(value, ' ') && settings_match(&harmless, path_name(value)));
}

bool pointers_trust(struct pointers *pointers, const char *file, const char *name,
		    const char *value)
{
	struct derived *derived = pointers->derived;
	const char *field = text_format("%s=%s", name, value);

	if (strings_have(&pointers->known, field))
		return true;
	if (!written_place(&derived->host, file) ||
	    (gives_little_away(name, value) && !strings_have(&pointers->known, UNGUARDED))) {
		list_add(&pointers->known, field);
		return true;
	}
	if ((*value == '/' || *value == '~') && !path_below(value, derived->host.project)) {
		const char *reason =
			text_format("a sandbox could have written this setting; --ro %s shares it",
				    quote_for_shell(host_expand_home(&derived->host, value)));

		original_note_origin(derived, text_format("git's %s", name), "");
		original_note_missed(derived, value, reason);
		derived_note(derived, "once",
			     text_format("git's %s names %s, which stays outside: %s", name, value,
					 reason));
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
		    !pointers_trust(pointers, file, "objects/info/alternates", lender))
			continue;
		original_note_origin(derived, "git's objects/info/alternates", "");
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
	struct buffer record = { 0 };

	if (derived_find(&derived->job.inputs, "unguarded") &&
	    !strings_have(&pointers->known, UNGUARDED))
		list_add(&pointers->known, UNGUARDED);
	if (derived->preview || pointers->known.count == pointers->stored)
		return;
	list_each (field, &pointers->known)
		buffer_add_field(&record, *field);

	auto_close int fd = store_look(&derived->host, "");

	if (file_replace(fd, RECORD, record.data, record.length, 0600) < 0)
		derived->failure = errno;
}
