/*
 * An included file becomes a filtered copy under the same condition, so it is git inside that
 * decides which of them apply.
 */
#include "tools/git.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "git/repository.h"
#include "tools/gitfile.h"
#include "tools/home.h"
#include "tools/plan.h"

enum {
	/* As in git. */
	DEPTH_MAX = 10
};

/* The settings that name a file, which has to come along. */
static const char *const file_settings[] = { "commit.template", "core.attributesfile",
					     "core.excludesfile", "gpg.ssh.allowedsignersfile",
					     "http.sslcainfo" };
static const char *const signing_settings[] = { "commit.gpgsign", "tag.gpgsign",
						"tag.forcesignannotated" };

struct copying {
	struct deriving *derived;
	const char *ignored;
	/* The files being copied, outermost first. */
	strings open;
	/* Under a condition that seems not to hold in the project. */
	bool elsewhere;
	bool signs[COUNT(signing_settings)];
	const char *format;
};

/* In an http URL even the user's name may be a token. */
static bool has_credentials(const char *text)
{
	for (const char *at = text; (at = strstr(at, "://")); at += 3) {
		bool ssh = at - text >= 3 && text_after(at - 3, "ssh");
		size_t host = strcspn(at + 3, "/ \t\n");

		if (!ssh && memchr(at + 3, '@', host))
			return true;
	}
	return false;
}

static bool is_wanted(const struct plan *plan, const struct git_entry *entry)
{
	bool wanted = false;

	list_each (pattern, &plan->tools->git_patterns)
		if (fnmatch(*pattern + (**pattern == '!'), entry->name, FNM_CASEFOLD) == 0)
			wanted = **pattern != '!';
	return wanted && !has_credentials(entry->name) && !has_credentials(entry->value);
}

static char *expand(const struct copying *copying, const char *directory, const char *path)
{
	return path_absolute(directory, host_expand_home(copying->derived->plan->host, path));
}

static const char *copy_file(struct copying *copying, const char *name, const char *path)
{
	const char *added = text_equal(name, "core.excludesfile") ? copying->ignored : "";
	struct original original = derived_read(copying->derived, path);
	auto_free char *text = original.text;

	if (!text && !*added)
		return original.writable;

	auto_free char *copy = text_format("%s%s", text ? text : "", added);

	return derived_write_copy(copying->derived, path, copy);
}

/* The setting may name either half of an ssh key. With an agent, the public one is enough. */
static const char *public_key(struct copying *copying, const char *path)
{
	auto_free char *public =
		text_format("%s%s", path, text_ends_with(path, ".pub") ? "" : ".pub");
	auto_free char *key = derived_read(copying->derived, public).text;

	return key && !strstr(key, "PRIVATE KEY") ? text_format("key::%s", text_trim(key)) : path;
}

static const char *value_inside(struct copying *copying, const struct git_entry *entry)
{
	if (*entry->value != '/' && !text_after(entry->value, "~/"))
		return entry->value;
	if (text_equal(entry->name, "user.signingkey"))
		return public_key(copying, expand(copying, "/", entry->value));
	for (size_t i = 0; i < COUNT(file_settings); i++)
		if (text_equal(entry->name, file_settings[i]))
			return copy_file(copying, entry->name, expand(copying, "/", entry->value));
	return entry->value;
}

static void note_signing(struct copying *copying, const struct git_entry *entry)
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

/* For a file that the sandbox can write. Nothing is taken from it but whether it signs. */
static void scan(struct copying *copying, const char *path)
{
	auto_free char *text = file_read_text(AT_FDCWD, path, GITFILE_SIZE_MAX);
	git_entries entries = { 0 };

	if (text && strcasestr(text, "sign") &&
	    gitfile_parse(copying->derived->plan->host, text, &entries, UNREPORTED) == 0)
		list_each (entry, &entries)
			note_signing(copying, entry);
}

/* Only a guess, by which to tell whether the user signs here. */
static bool holds_elsewhere(const struct copying *copying, const char *name)
{
	const char *start = text_after(name, "includeif.gitdir"), *end = strrchr(name, '.');

	if (!start || !(start = strchr(start, ':')))
		return false;

	auto_free char *written = text_slice(start + 1, (size_t)(end - start - 1));
	auto_free char *fixed = strchr("~/", *written) ? expand(copying, "/", written)
						       : text_format("*%s", written);
	auto_free char *pattern = text_format(text_ends_with(fixed, "/") ? "%s*" : "%s", fixed);
	auto_free char *git_dir = path_join(copying->derived->plan->host->project, ".git");

	return fnmatch(pattern, git_dir, FNM_LEADING_DIR | FNM_CASEFOLD) != 0;
}

static void include(struct copying *copying, const char *name, const char *path, git_entries *out);

static void copy_entry(struct copying *copying, const char *directory,
		       const struct git_entry *entry, git_entries *out)
{
	const char *name = entry->name, *relative = strstr(name, ":./");

	note_signing(copying, entry);
	if (!gitfile_is_include(name)) {
		if (is_wanted(copying->derived->plan, entry))
			list_add(out, (struct git_entry){ name, value_inside(copying, entry) });
		return;
	}
	/* "gitdir:./" starts at the including file, which is elsewhere inside. */
	if (relative && text_after(name, "includeif.gitdir"))
		name = text_format("%.*s:%s%s", (int)(relative - name), name, directory,
				   relative + 2);
	if (!has_credentials(name))
		include(copying, name, expand(copying, directory, entry->value), out);
}

/* Adds what the sandbox gets of the file. */
static void copy_config(struct copying *copying, const char *path, git_entries *out)
{
	if (copying->open.count == DEPTH_MAX || strings_have(&copying->open, path))
		return;

	struct original original = derived_read(copying->derived, path);
	auto_free char *text = original.text, *directory = path_parent(path);
	git_entries entries = { 0 };
	struct error err;

	if (original.writable) {
		scan(copying, original.writable);
		list_add(out, (struct git_entry){ "include.path", original.writable });
	}
	if (text && gitfile_parse(copying->derived->plan->host, text, &entries, &err) < 0) {
		say("%s is left out of the sandbox: %s", path, err.text);
		copying->derived->incomplete = true;
	}
	list_add(&copying->open, path);
	list_each (entry, &entries)
		copy_entry(copying, directory, entry, out);
	copying->open.count--;
}

static void include(struct copying *copying, const char *name, const char *path, git_entries *out)
{
	bool elsewhere = copying->elsewhere;
	git_entries entries = { 0 };

	copying->elsewhere |= holds_elsewhere(copying, name);
	copy_config(copying, path, &entries);
	copying->elsewhere = elsewhere;

	auto_free char *text = gitfile_format(&entries);

	if (*text)
		list_add(out, (struct git_entry){
				      name, derived_write_copy(copying->derived, path, text) });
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

void tools_describe_git(const struct plan *plan, struct buffer *description)
{
	strings files = users_files(plan->host);

	list_each (file, &files)
		buffer_format(description, "file %s\n", *file);
	list_each (pattern, &plan->tools->git_patterns)
		buffer_format(description, "%s\n", *pattern);
	list_each (addition, &plan->tools->git_additions)
		buffer_format(description, "addition %s\n", addition->value);
}

static void add_default_file(struct copying *copying, const char *name, const char *file,
			     git_entries *out)
{
	auto_free char *path = in_config_home(copying->derived->plan->host, file);

	list_add(out, (struct git_entry){ name, copy_file(copying, name, path) });
}

static void scan_repositories(struct copying *copying)
{
	const struct host *host = copying->derived->plan->host;
	repository_list repositories = repository_find(host);

	if (!repositories.count)
		derived_stamp(copying->derived, path_join(host->project, ".git/config"));
	list_each (repository, &repositories) {
		auto_free char *config = path_join(repository->common_dir, "config");

		derived_stamp(copying->derived, config);
		scan(copying, config);
	}
}

static bool give_to_home(struct deriving *derived, const git_entries *entries)
{
	auto_free char *before = home_read(derived, HOME_GITCONFIG);
	auto_free char *after = before ? gitfile_merge(derived->plan->host, before, entries) : NULL;

	/* A broken file stays as it is, and is looked at again once it has changed. */
	return before && home_write(derived, HOME_GITCONFIG, after ? after : before) == 0 && after;
}

/* Sandboxes with and without a fragment share a home, so these stay out of it. */
static bool depends_on_options(const struct plan *plan, const char *name)
{
	list_each (addition, &plan->tools->git_additions)
		if (strcasecmp(addition->words.items[0], name) == 0)
			return true;
	return text_after(name, "url.");
}

static void move_all(git_entries *from, git_entries *to)
{
	list_append(to, from);
	*from = (git_entries){ 0 };
}

const char *tools_derive_git(struct deriving *derived, const char *ignored)
{
	const struct plan *plan = derived->plan;
	struct copying copying = { derived, ignored, .format = "openpgp" };
	strings files = users_files(plan->host);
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
		list_each (entry, &entries)
			list_add(depends_on_options(plan, entry->name) ? &system : level, *entry);
	}
	if (!give_to_home(derived, &global))
		move_all(&global, &system);
	list_each (addition, &plan->tools->git_additions)
		list_add(&system,
			 (struct git_entry){ addition->words.items[0], addition->words.items[1] });
	tools_derived_write(derived, "gitconfig", gitfile_format(&system));
	scan_repositories(&copying);
	return memchr(copying.signs, true, sizeof copying.signs) ? copying.format : "";
}
