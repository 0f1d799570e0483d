#include "guard/gitconfig.h"

#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "plan/guard.h"
#include "store/store.h"

#define DRAFT "draft"

enum {
	OUTPUT_MAX = 64 << 20,
	/* Each takes a run of git. */
	EDITS_MAX = 5000
};

int git_run(const struct host *host, const char *const *arguments, int input_fd,
	    struct buffer *output)
{
	static const char *const env[] = { "GIT_DIR=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
					   "GIT_ATTR_NOSYSTEM=1", "LC_ALL=C", NULL };
	auto_free char *git = host_find_program(host, "git");
	strings argv = { 0 };
	struct error ignored;

	if (!git)
		return -1;
	list_add(&argv, git);
	while (*arguments)
		list_add(&argv, *arguments++);
	return process_capture(
		&(struct program){ argv.items, env, .fds = &input_fd, .fd_count = 1 }, OUTPUT_MAX,
		output, &ignored);
}

static int compare_pairs(const void *first, const void *second)
{
	const struct pair *a = first, *b = second;
	int by_key = strcmp(a->key, b->key);

	return by_key ? by_key : a->order < b->order ? -1 : 1;
}

bool gitconfig_parse(const struct site *site, const struct guard_entry *file, pair_list *pairs)
{
	static const char *const arguments[] = { "config", "--file", "-", "--no-includes",
						 "--null", "--list", NULL };
	struct buffer output = { 0 };

	*pairs = (pair_list){ 0 };
	if (!file)
		return true;

	auto_close int fd = memfd_create("config", MFD_CLOEXEC);

	/* Other readers than git may take a NUL differently. */
	if (!S_ISREG(file->mode) || strlen(file->content) != file->length ||
	    file_write(fd, file->content, file->length) < 0 || lseek(fd, 0, SEEK_SET) < 0 ||
	    git_run(site->host, arguments, fd, &output) != 0)
		return false;
	for (size_t at = 0; at < output.length;) {
		char *value = output.data + at;

		at += strlen(value) + 1;

		const char *key = strsep(&value, "\n");

		list_add(pairs, (struct pair){ key, value ? value : "true", at });
	}
	if (pairs->count)
		qsort(pairs->items, pairs->count, sizeof *pairs->items, compare_pairs);
	return true;
}

strings gitconfig_values(const pair_list *pairs, const char *key)
{
	size_t low = 0, high = pairs->count;
	strings values = { 0 };

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(pairs->items[middle].key, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < pairs->count && text_equal(pairs->items[low].key, key); low++)
		list_add(&values, pairs->items[low].value);
	return values;
}

strings gitconfig_changed(const pair_list *a, const pair_list *b)
{
	strings names = { 0 };

	for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
		int order = i == a->count   ? 1
			    : j == b->count ? -1
					    : strcmp(a->items[i].key, b->items[j].key);
		const char *key = order < 0 ? a->items[i].key : b->items[j].key;

		if ((order || !text_equal(a->items[i].value, b->items[j].value)) &&
		    !(names.count && text_equal(names.items[names.count - 1], key)))
			list_add(&names, key);
		i += order <= 0;
		j += order >= 0;
	}
	return names;
}

static bool edit(const struct site *site, const char *action, const char *key, const char *value)
{
	auto_free char *draft = store_path(site->host, GUARD_DIRECTORY "/" DRAFT);
	const char *arguments[] = { "config", "--file", draft, action, "--", key, value, NULL };
	int status = git_run(site->host, arguments, -1, &(struct buffer){ 0 });

	/* 5 says that there was nothing to remove. */
	return status == 0 || (status == 5 && !value);
}

bool gitconfig_adopt(const struct site *site, struct guard_entry *file, const strings *names,
		     const pair_list *source)
{
	struct buffer text = { 0 };
	struct guard_entry edited;
	size_t edits = 0;

	list_each (key, names)
		edits += gitconfig_values(source, *key).count + 1;

	bool fine = edits <= EDITS_MAX;

	buffer_add(&text, file->content, file->length);
	unlinkat(site->guard_fd, DRAFT ".lock", 0);
	cache_write(site->guard_fd, DRAFT, &text);
	/* A draft that a full disk cut short must not be taken for the whole. */
	fine = fine && entry_read(site->guard_fd, DRAFT, SNAPSHOT_FILE_MAX, &edited) &&
	       edited.length == file->length;
	list_each (key, names) {
		strings values = gitconfig_values(source, *key);

		if (!values.count)
			fine = fine && edit(site, "--unset-all", *key, NULL);
		for (size_t i = 0; i < values.count; i++)
			fine = fine &&
			       edit(site, i ? "--add" : "--replace-all", *key, values.items[i]);
	}
	fine = fine && entry_read(site->guard_fd, DRAFT, SNAPSHOT_FILE_MAX, &edited) && edited.mode;
	unlinkat(site->guard_fd, DRAFT, 0);
	if (fine) {
		file->content = edited.content;
		file->length = edited.length;
	}
	return fine;
}
