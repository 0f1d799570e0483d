/* What the guard's server parses: an index, a config, and the files that may pass by themselves. */
#include "fuzz/fuzz.h"
#include "git/config.h"
#include "guard/harmless.h"
#include "guard/index_file.h"
#include "guard/settings.h"

static struct host host = { .project = "/nonexistent", .state_dir = "/state" };

/* Whatever is written reads back with the same entries. */
static void check_index(const uint8_t *bytes, size_t length)
{
	auto_close int fd = fuzz_file(bytes, length), out_fd = fuzz_file(bytes, 0);
	auto_index file = { 0 }, again = { 0 };

	if (index_file_read(fd, host.project, &file) < 0)
		return;

	const char *first = file.index.entries.count ? file.index.entries.items->path : "";

	assert(index_file_write(&file, &(strings){ 0 }, &(strings){ &first, 1 }, out_fd) == 0);
	if (index_file_read(out_fd, host.project, &again) < 0)
		return;
	assert(again.index.entries.count == file.index.entries.count);
	for (size_t i = 0; i < again.index.entries.count; i++)
		assert(text_equal(again.index.entries.items[i].path,
				  file.index.entries.items[i].path));
}

/* Whatever the sandbox's text, the host's gets no key that the rules do not name. */
static void check_config(const struct guard *guard, const char *text)
{
	auto_sorted sorted =
		settings_sort(guard, "/nonexistent/.git/config", "[core]\nbare = false\n", text);
	auto_free char *merged = settings_merge("[a]\nb = c\n", text, sorted.text);
	git_entries entries = { 0 };

	assert(git_config_parse(sorted.text, &entries) == 0);
	list_each (entry, &entries)
		assert(text_after(entry->name, "branch.") ||
		       text_after(entry->name, "submodule.") ||
		       text_equal(entry->name, "core.bare") ||
		       text_equal(entry->name, "core.repositoryformatversion"));
	git_entries_free(&entries);
}

static void check_harmless(const struct guard *guard, const char *text)
{
	static const char *const paths[] = { "/nonexistent/.t/a.json", "/nonexistent/.t/a.md",
					     "/nonexistent/a/.git",
					     "/nonexistent/.git/hooks/pre-push",
					     "/nonexistent/.git/hooks/x/todo" };
	struct content content = { S_IFREG, { (char *)text, strlen(text) } };

	for (size_t i = 0; i < COUNT(paths); i++)
		harmless(guard, paths[i], &content, &(struct content){ 0 });
	rules_classify(guard, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	static struct guard guard = { &host };
	auto_free char *text = fuzz_text(bytes, length);

	if (!guard.roots.count) {
		list_add(&guard.roots, host.project);
		list_add(&guard.rules, (struct rule){ RULE_PATH, text_split(".t", " ") });
		list_add(&guard.rules, (struct rule){ RULE_GIT, text_split("hooks", " ") });
		list_add(&guard.rules, (struct rule){ RULE_JSON, text_split("a.json a b.*", " ") });
		list_add(&guard.rules, (struct rule){ RULE_PROSE, text_split("*.md name", " ") });
		list_add(&guard.rules,
			 (struct rule){ RULE_SETTING, text_split("branch.*.description", " ") });
	}
	check_index(bytes, length);
	check_config(&guard, text);
	check_harmless(&guard, text);
	return 0;
}
