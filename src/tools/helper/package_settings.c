/*
 * The settings of package managers, such as ~/.npmrc. They are copied into the sandbox's home,
 * where `npm config set` works as usual. Whatever the sandbox sets there outranks the host's, and
 * stays.
 */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "config/quote.h"
#include "config/source.h"
#include "plan/resolve.h"
#include "store/written.h"
#include "tools/helper/filter.h"
#include "tools/helper/home_file.h"
#include "tools/helper/jobs.h"
#include "tools/helper/original.h"
#include "tools/plan.h"

/* In the home: each file as the host gave it last, by which the sandbox's changes are known. */
#define GIVEN ".dev-sandbox-given/1"

enum {
	LINES_MAX = 10000
};

static bool is_too_long(const char *text)
{
	size_t lines = 0;

	for (const char *at = text; *at; at++)
		lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
	return lines > LINES_MAX || strlen(text) > SOURCE_SIZE_MAX;
}

static void give(struct derived *derived, const char *path, const file_entries *entries)
{
	enum entry_format format = entries_format_of(path);
	auto_free char *given_path = path_join(GIVEN, tools_derived_name(path));
	auto_free char *text = entries_write(entries), *given = home_file_read(derived, given_path);
	auto_free char *own = *text || (given && *given) ? home_file_read(derived, path) : NULL;

	if (!own)
		return;
	if ((*own && text_equal(given, text)) || is_too_long(own)) {
		home_file_write(derived, path, own);
		return;
	}

	file_entries base = entries_read(given && !is_too_long(given) ? given : "", format);
	file_entries changed = entries_read(own, format);
	file_entries merged = entries_merge(entries, &base, &changed);
	auto_free char *after = entries_write(&merged);

	if (home_file_write(derived, path, after) == 0 && given && home_file_root(derived))
		home_file_write(derived, given_path, text);
}

/* A file of certificates, a linker, a wrapper for the compiler. A directory is mostly a cache. */
static void follow_files(struct derived *derived, const file_entries *entries, bool from_user)
{
	strings authorities = text_split("cafile cert *cainfo httpscafilepath ssl_verify", " ");

	list_each (entry, entries) {
		auto_free char *value = entries_value(entry);

		if (*value != '/' && !text_after(value, "~/"))
			continue;

		const char *path = path_absolute("/", host_expand_home(&derived->host, value));

		original_note_program(derived, path);
		if (from_user && settings_match(&authorities, entry->key))
			derived_note(derived, "authorities", path);
	}
}

static void note_withheld(struct derived *derived, const char *path, const strings *names)
{
	struct buffer reason = { 0 };

	list_each (key, names)
		buffer_format(&reason, "%s%s", key == names->items ? "it comes without " : ", ",
			      *key);
	buffer_format(&reason, "; --ro %s shares all of it", quote_for_shell(path));
	original_note_missed(derived, path, buffer_take(&reason));
}

static file_entries read_settings(struct tokens *tokens, const char *from, const char *to)
{
	struct derived *derived = tokens->derived;
	struct filter filter = { derived_find_all(&derived->job.inputs, "secret-names"),
				 derived_find_all(&derived->job.inputs, "host-settings") };
	struct original original = original_read(derived, from);
	/* It lies in a project of dotfiles, so the sandbox can read it anyway. */
	bool in_reach = original.writable &&
			!path_below(original.writable, derived->host.state_dir) &&
			original_is_writable(derived, original.writable);
	const char *text = in_reach ? file_read_text(AT_FDCWD, original.writable, SOURCE_SIZE_MAX)
				    : original.text;

	if (text && is_too_long(text)) {
		say("%s is left out of the sandbox: it has more than %d lines or %d bytes; shorten it",
		    from, LINES_MAX, SOURCE_SIZE_MAX);
		derived->incomplete = true;
		text = NULL;
	}

	if (text)
		original_note_origin(derived, host_shorten_home(&derived->host, from), from);
	/* In a file that it can write, the sandbox could name any variable and any host. */
	if (!in_reach && derived_find(&derived->job.inputs, "brokered"))
		filter.tokens = tokens;
	tokens->from_user = text && !written_place(&derived->host, resolve_path(from).path);

	file_entries entries = filter_entries(&filter, text ? text : "", entries_format_of(to));

	if (filter.withheld.count)
		note_withheld(derived, from, &filter.withheld);
	if (!in_reach)
		follow_files(derived, &entries, tokens->from_user);
	return entries;
}

static void copy_settings(struct tokens *tokens, const char *from, const char *to)
{
	file_entries entries = read_settings(tokens, from, to);

	give(tokens->derived, to, &entries);
}

/* `real` is the host's file that makes the mount needless if it is inside, or "". */
static void mount_entries(struct derived *derived, const file_entries *entries, const char *real,
			  const char *to)
{
	if (!entries->count)
		return;
	original_write_copy(derived, to, entries_write(entries));
	derived_note(derived, "real", real);
	derived_note(derived, "mount", to);
}

static void cover_settings(struct tokens *tokens, const char *from, const char *to)
{
	file_entries entries = read_settings(tokens, from, to);

	mount_entries(tokens->derived, &entries, from, to);
}

/* The rest of mise's file is where people keep variables and tokens. */
static void copy_versions(struct tokens *tokens, const char *from, const char *to)
{
	struct derived *derived = tokens->derived;
	auto_free char *text = original_read(derived, from).text;
	file_entries all = entries_read(text ? text : "", FORMAT_TOML), versions = { 0 };

	list_each (entry, &all)
		if (text_equal(entry->section, "[tools]") || text_after(entry->section, "[tools."))
			list_add(&versions, *entry);
	original_note_origin(derived, host_shorten_home(&derived->host, from), from);
	mount_entries(derived, &versions, "", to);
}

static void for_each_file(struct tokens *tokens, const char *kind,
			  void (*copy)(struct tokens *tokens, const char *from, const char *to))
{
	strings from = derived_find_all(&tokens->derived->job.inputs, text_format("%s-from", kind));
	strings to = derived_find_all(&tokens->derived->job.inputs, text_format("%s-to", kind));

	/* Of two files for one place, such as pip.conf and $PIP_CONFIG_FILE, the later counts. */
	for (size_t i = 0; i < to.count; i++)
		if (!strings_have(&(strings){ to.items + i + 1, to.count - i - 1 }, to.items[i]))
			copy(tokens, from.items[i], to.items[i]);
}

/* A TOML file may hold tokens, so it comes filtered. */
static void bring_from_above(struct tokens *tokens, const char *directory)
{
	struct derived *derived = tokens->derived;
	strings names = derived_find_all(&derived->job.inputs, "above");
	strings copied = derived_find_all(&derived->job.inputs, "settings-from");

	list_each (name, &names) {
		const char *path = path_join(directory, *name);

		derived_depend(derived, path);
		if (strings_have(&copied, path) || access(path, F_OK) < 0)
			continue;
		original_note_origin(derived, "a file above the project", "");
		if (text_ends_with(path, ".toml"))
			cover_settings(tokens, path, path);
		else
			derived_note(derived, "path", path);
	}
}

void derive_package_settings(struct derived *derived)
{
	struct tokens tokens = { derived };

	for_each_file(&tokens, "settings", copy_settings);
	for_each_file(&tokens, "filtered", cover_settings);
	for_each_file(&tokens, "versions", copy_versions);
	for (const char *at = path_parent(derived->host.project); at[1]; at = path_parent(at))
		bring_from_above(&tokens, at);
}
