#include "guard/gitconfig.h"

#include <string.h>

#include "git/config.h"
#include "guard/plan.h"
#include "store/store.h"

#define DRAFT "draft"

enum {
	OUTPUT_MAX = 64 << 20,
	/* Each takes a run of git. */
	EDITS_MAX = 5000
};

int git_run(const struct host *host, const char *const *arguments, struct buffer *output)
{
	struct program git = { 0 };

	if (git_prepare(host, GIT_NO_REPOSITORY, arguments, &git, UNREPORTED) < 0)
		return -1;
	return process_capture(&git, OUTPUT_MAX, output, UNREPORTED);
}

static int compare_pairs(const void *first, const void *second)
{
	const struct pair *a = first, *b = second;
	int by_key = strcmp(a->key, b->key);

	return by_key ? by_key : a->order < b->order ? -1 : 1;
}

bool gitconfig_parse(const struct site *site, const struct guard_entry *file, pair_list *pairs)
{
	git_entries entries = { 0 };

	*pairs = (pair_list){ 0 };
	if (!file)
		return true;
	/* Other readers than git may take a NUL differently. */
	if (!S_ISREG(file->mode) || strlen(file->content) != file->length ||
	    git_parse_config(site->host, file->content, OUTPUT_MAX, &entries, UNREPORTED) < 0)
		return false;
	list_each (entry, &entries)
		list_add(pairs, (struct pair){ entry->name, entry->value, pairs->count });
	list_sort(pairs, compare_pairs);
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
	int status = git_run(site->host, arguments, &(struct buffer){ 0 });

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
