/*
 * The host's git settings that the profile lets through. The user's global ones are merged into the
 * sandbox's own ~/.gitconfig, and the rest is its system-wide file. An included file becomes a
 * filtered copy under the same condition, so it is git inside that decides which of them apply.
 */
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "config/settings.h"
#include "git/repository.h"
#include "plan/resolve.h"
#include "store/written.h"
#include "tools/helper/gitfile.h"
#include "tools/helper/home_file.h"
#include "tools/helper/jobs.h"
#include "tools/helper/original.h"
#include "tools/helper/pointers.h"
#include "tools/plan.h"
#include "tools/url.h"

enum {
	/* As in git. */
	DEPTH_MAX = 10
};

/* The settings that name a file or directory, and those that hold a command line. */
#define PATH_SETTINGS                                                                              \
	"blame.ignorerevsfile commit.template core.attributesfile core.excludesfile "              \
	"diff.orderfile format.signaturefile gpg.ssh.*file http.sslca* mailmap.file"
#define COMMAND_SETTINGS                                                                           \
	"alias.* core.editor core.pager diff.external diff.*.command diff.*.textconv *tool.*.cmd " \
	"filter.*.clean filter.*.smudge filter.*.process interactive.difffilter merge.*.driver "   \
	"pager.* sequence.editor"

static const char *const signing_settings[] = { "commit.gpgsign", "tag.gpgsign",
						"tag.forcesignannotated" };

struct git_copy {
	struct derived *derived;
	/* From the profile's git-settings. */
	strings patterns;
	strings path_settings, command_settings;
	/* What is added to the user's ignore file. */
	const char *ignored;
	/* The files being copied, outermost first. */
	strings open;
	/* Under a condition that seems not to hold in the project. */
	bool elsewhere;
	bool signs[COUNT(signing_settings)];
	const char *format;
};

static bool is_wanted(const struct git_copy *copying, const struct git_entry *entry)
{
	return settings_match(&copying->patterns, entry->name) && !url_has_login(entry->name) &&
	       !url_has_login(entry->value);
}

static char *expand(const struct git_copy *copying, const char *directory, const char *path)
{
	return path_absolute(directory, host_expand_home(&copying->derived->host, path));
}

static const char *copy_file(struct git_copy *copying, const char *name, const char *path)
{
	const char *added = text_equal(name, "core.excludesfile") ? copying->ignored : "";
	struct original original = original_read(copying->derived, path);
	auto_free char *text = original.text;

	if (!text && !*added)
		return original.writable;

	auto_free char *copy = text_format("%s%s", text ? text : "", added);

	return original_write_copy(copying->derived, path, copy);
}

/* The setting may name either half of an ssh key. With an agent, the public one is enough. */
static const char *public_key(struct git_copy *copying, const char *path)
{
	auto_free char *public =
		text_format("%s%s", path, text_ends_with(path, ".pub") ? "" : ".pub");
	auto_free char *key = original_read(copying->derived, public).text;

	return key && !strstr(key, "PRIVATE KEY") ? text_format("key::%s", text_trim(key)) : path;
}

static bool is_path(const char *value)
{
	return *value == '/' || text_after(value, "~/");
}

/* The user's file whose settings are being copied, or "" for a repository's own. */
static const char *current_file(const struct git_copy *copying)
{
	return copying->open.count ? copying->open.items[copying->open.count - 1] : "";
}

static void note_target(struct git_copy *copying, const char *name, const char *kind,
			const char *text)
{
	original_note_origin(copying->derived, text_format("git's %s", name),
			     current_file(copying));
	derived_note(copying->derived, kind, text);
}

/* A program that is only named is on PATH, and is there if its toolchain is. */
static void follow_setting(struct git_copy *copying, const struct git_entry *entry)
{
	const char *value = entry->value;

	if (is_path(value) && text_equal(entry->name, "http.sslcainfo") && *current_file(copying) &&
	    !written_place(&copying->derived->host, resolve_path(current_file(copying)).path))
		derived_note(copying->derived, "authorities", expand(copying, "/", value));
	if (is_path(value) && text_equal(entry->name, "core.hookspath"))
		note_target(copying, entry->name, "hooks", value);
	else if (is_path(value) && settings_match(&copying->path_settings, entry->name))
		note_target(copying, entry->name, "path", value);
	else if ((strstr(value, "~/") || strstr(value, "HOME") ||
		  strstr(value, copying->derived->host.home)) &&
		 settings_match(&copying->command_settings, entry->name))
		note_target(copying, entry->name, "command", value + (*value == '!'));
}

static const char *value_inside(struct git_copy *copying, const struct git_entry *entry)
{
	if (is_path(entry->value) && text_equal(entry->name, "user.signingkey"))
		return public_key(copying, expand(copying, "/", entry->value));
	if (is_path(entry->value) && text_equal(entry->name, "core.excludesfile") &&
	    !follow_was_planted(&copying->derived->host, current_file(copying),
				resolve_path(expand(copying, "/", entry->value)).path))
		return copy_file(copying, entry->name, expand(copying, "/", entry->value));
	follow_setting(copying, entry);
	return entry->value;
}

static void note_signing(struct git_copy *copying, const struct git_entry *entry)
{
	auto_free char *word = text_format("|%s|", entry->value);

	if (copying->elsewhere)
		return;
	for (size_t i = 0; i < COUNT(signing_settings); i++)
		if (text_equal(entry->name, signing_settings[i]))
			copying->signs[i] = !strcasestr("||false|no|off|0|", word);
	if (text_equal(entry->name, "gpg.format"))
		copying->format = text_equal(entry->value, "ssh")    ? "ssh"
				  : text_equal(entry->value, "x509") ? "x509"
								     : "openpgp";
}

/* For a file that git inside reads itself. */
static git_entries scan(struct git_copy *copying, const char *path)
{
	auto_free char *text = file_read_text(AT_FDCWD, path, GITFILE_SIZE_MAX);
	git_entries entries = { 0 };

	if (text)
		gitfile_parse(&copying->derived->host, text, &entries, UNREPORTED);
	list_each (entry, &entries)
		note_signing(copying, entry);
	return entries;
}

/* Only a guess, by which to tell whether the user signs here. */
static bool holds_elsewhere(const struct git_copy *copying, const char *name)
{
	const char *start = text_after(name, "includeif.gitdir"), *end = strrchr(name, '.');

	if (!start || !(start = strchr(start, ':')))
		return false;

	auto_free char *written = text_slice(start + 1, (size_t)(end - start - 1));
	auto_free char *fixed = strchr("~/", *written) ? expand(copying, "/", written)
						       : text_format("*%s", written);
	auto_free char *pattern = text_format(text_ends_with(fixed, "/") ? "%s*" : "%s", fixed);
	auto_free char *git_dir = path_join(copying->derived->host.project, ".git");

	return fnmatch(pattern, git_dir, FNM_LEADING_DIR | FNM_CASEFOLD) != 0;
}

static void include(struct git_copy *copying, const char *name, const char *path, git_entries *out);

static void copy_entry(struct git_copy *copying, const char *directory,
		       const struct git_entry *entry, git_entries *out)
{
	const char *name = entry->name, *relative = strstr(name, ":./");

	note_signing(copying, entry);
	if (!gitfile_is_include(name)) {
		if (is_wanted(copying, entry))
			list_add(out, (struct git_entry){ name, value_inside(copying, entry) });
		return;
	}
	/* "gitdir:./" starts at the including file, which is elsewhere inside. */
	if (relative && text_after(name, "includeif.gitdir"))
		name = text_format("%.*s:%s%s", (int)(relative - name), name, directory,
				   relative + 2);
	if (!url_has_login(name))
		include(copying, name, expand(copying, directory, entry->value), out);
}

/* Adds what the sandbox gets of the file. */
static void copy_config(struct git_copy *copying, const char *path, git_entries *out)
{
	if (copying->open.count == DEPTH_MAX || strings_have(&copying->open, path))
		return;

	struct original original = original_read(copying->derived, path);
	auto_free char *text = original.text, *directory = path_parent(path);
	git_entries entries = { 0 };
	struct error err;

	if (original.writable) {
		/* Nothing is taken from it but whether it signs. */
		scan(copying, original.writable);
		list_add(out, (struct git_entry){ "include.path", original.writable });
	}
	if (text && gitfile_parse(&copying->derived->host, text, &entries, &err) < 0) {
		say("%s is left out of the sandbox: %s", path, err.text);
		copying->derived->incomplete = true;
	}
	list_add(&copying->open, path);
	list_each (entry, &entries)
		copy_entry(copying, directory, entry, out);
	copying->open.count--;
}

static void include(struct git_copy *copying, const char *name, const char *path, git_entries *out)
{
	bool elsewhere = copying->elsewhere;
	git_entries entries = { 0 };

	copying->elsewhere |= holds_elsewhere(copying, name);
	copy_config(copying, path, &entries);
	copying->elsewhere = elsewhere;

	auto_free char *text = gitfile_format(&entries);

	if (*text)
		list_add(out, (struct git_entry){
				      name, original_write_copy(copying->derived, path, text) });
}

static char *in_config_home(const struct host *host, const char *name)
{
	auto_free char *config_home = path_parent(host->config_dir);

	return text_format("%s/git/%s", config_home, name);
}

/* In the order in which git reads them. */
static strings users_files(const struct host *host)
{
	const char *system = getenv("GIT_CONFIG_SYSTEM"), *global = getenv("GIT_CONFIG_GLOBAL");
	strings files = { 0 };

	list_add(&files, path_absolute("/", system ? system : "/etc/gitconfig"));
	if (!global)
		list_add(&files, in_config_home(host, "config"));
	list_add(&files, global ? path_absolute("/", global) : path_join(host->home, ".gitconfig"));
	return files;
}

static void add_default_file(struct git_copy *copying, const char *name, const char *file,
			     git_entries *out)
{
	auto_free char *path = in_config_home(&copying->derived->host, file);

	list_add(out, (struct git_entry){ name, copy_file(copying, name, path) });
}

/* Git inside looks for the included file at its own path, so the filtered copy is mounted there. */
static void mount_include(struct git_copy *copying, const char *name, const char *path)
{
	struct derived *derived = copying->derived;
	git_entries entries = { 0 };

	if (original_is_writable(derived, path) ||
	    text_equal(path_below(path, derived->host.home), HOME_GITCONFIG))
		return;
	include(copying, name, path, &entries);
	if (entries.count && strings_have(&derived->written, tools_derived_name(path))) {
		note_target(copying, name, "real", path);
		derived_note(derived, "mount", path);
	}
}

/* The repository is inside as it is. */
static void follow_repository(struct git_copy *copying, struct pointers *pointers,
			      const char *config)
{
	auto_free char *directory = path_parent(config);

	derived_depend(copying->derived, config);

	git_entries entries = scan(copying, config);

	list_each (entry, &entries) {
		bool included = gitfile_is_include(entry->name);

		if (!(included ||
		      (is_path(entry->value) &&
		       (text_equal(entry->name, "core.hookspath") ||
			settings_match(&copying->path_settings, entry->name))) ||
		      settings_match(&copying->command_settings, entry->name)) ||
		    !pointers_trust(pointers, config, entry->name, entry->value))
			continue;
		if (included)
			mount_include(copying, entry->name,
				      expand(copying, directory, entry->value));
		else
			follow_setting(copying, entry);
	}
}

static void follow_repositories(struct git_copy *copying)
{
	struct derived *derived = copying->derived;
	repository_list repositories = repository_find(&derived->host);
	struct pointers pointers = pointers_open(derived);

	/* One may be cloned or made there. */
	if (!repositories.count ||
	    !text_equal(repositories.items->work_tree, derived->host.project))
		derived_depend(derived, derived->host.project);
	list_each (repository, &repositories) {
		follow_repository(copying, &pointers, path_join(repository->common_dir, "config"));
		follow_repository(copying, &pointers,
				  path_join(repository->git_dir, "config.worktree"));
		pointers_follow_alternates(&pointers, path_join(repository->common_dir, "objects"));
	}
	pointers_close(&pointers);
}

/* Git cannot read what is hidden, and must not commit what is private. */
static char *ignore_patterns(const struct derived *derived)
{
	strings paths = derived_find_all(&derived->job.inputs, "hidden");
	strings private = derived_find_all(&derived->job.inputs, "private");
	struct buffer patterns = { 0 };

	/* Where a link is hidden, so is its target. */
	for (size_t i = paths.count; i-- > 0;)
		list_add(&paths, resolve_path(paths.items[i]).path);
	list_append(&paths, &private);
	list_each (whole, &paths) {
		const char *path = path_below(*whole, derived->host.project);

		if (!path || !*path || strstr(*whole, "/.git/"))
			continue;
		buffer_add(&patterns, "\n/", 2);
		for (; *path; path++)
			buffer_format(&patterns, strchr("\\*?[ ", *path) ? "\\%c" : "%c",
				      *path == '\n' ? '?' : *path);
	}
	return buffer_take(&patterns);
}

static bool give_to_home(struct derived *derived, const git_entries *entries)
{
	auto_free char *before = home_file_read(derived, HOME_GITCONFIG);
	auto_free char *after = before ? gitfile_merge(&derived->host, before, entries) : NULL;

	/* A broken file stays as it is, and is looked at again once it has changed. */
	return before && home_file_write(derived, HOME_GITCONFIG, after ? after : before) == 0 &&
	       after;
}

/* Sandboxes with and without a fragment share a home, so these stay out of it. */
static bool depends_on_options(const strings *additions, const char *name)
{
	for (size_t i = 0; i < additions->count; i += 2)
		if (strcasecmp(additions->items[i], name) == 0)
			return true;
	return text_after(name, "url.");
}

static void move_all(git_entries *from, git_entries *to)
{
	list_append(to, from);
	*from = (git_entries){ 0 };
}

void derive_git(struct derived *derived)
{
	struct git_copy copying = { derived,
				    derived_find_all(&derived->job.inputs, "git-settings"),
				    text_split(PATH_SETTINGS, " "),
				    text_split(COMMAND_SETTINGS, " "),
				    ignore_patterns(derived),
				    .format = "openpgp" };
	/* Names and values in turn. */
	strings additions = derived_find_all(&derived->job.inputs, "git-config");
	strings files = users_files(&derived->host);
	git_entries system = { 0 }, global = { 0 };

	add_default_file(&copying, "core.excludesfile", "ignore", &system);
	add_default_file(&copying, "core.attributesfile", "attributes", &system);
	list_each (file, &files) {
		git_entries *level = file == files.items ? &system : &global;
		git_entries entries = { 0 };

		/* Like `git config --global`, take only the last file that there is for global. */
		copy_config(&copying, *file, &entries);
		if (entries.count)
			move_all(&global, &system);
		list_each (entry, &entries) {
			git_entries *to =
				depends_on_options(&additions, entry->name) ? &system : level;

			list_add(to, *entry);
		}
	}
	if (!give_to_home(derived, &global))
		move_all(&global, &system);
	for (size_t i = 0; i + 1 < additions.count; i += 2)
		list_add(&system, (struct git_entry){ additions.items[i], additions.items[i + 1] });
	derived_write(derived, "gitconfig", gitfile_format(&system));
	follow_repositories(&copying);
	if (memchr(copying.signs, true, sizeof copying.signs))
		derived_note(derived, "signs", copying.format);
}
