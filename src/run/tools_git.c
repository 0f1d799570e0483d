/*
 * Git parses each file, alone and away from any repository. An included file becomes a filtered
 * copy under the same condition, so it is git inside that decides which of them apply.
 */
#include "run/tools_git.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

enum {
	/* As in git. */
	DEPTH_MAX = 10,
	CONFIG_SIZE_MAX = 16 << 20
};

/* The settings that name a file, which has to come along. */
static const char *const file_settings[] = { "commit.template", "core.attributesfile",
					     "core.excludesfile", "gpg.ssh.allowedsignersfile" };
static const char *const signing_settings[] = { "commit.gpgsign", "tag.gpgsign",
						"tag.forcesignannotated" };

struct entry {
	const char *name;
	const char *value;
};

typedef LIST(struct entry) entry_list;

struct copying {
	struct derived *derived;
	const char *ignored;
	/* The files being copied, outermost first. */
	strings open;
	/* Under a condition that seems not to hold in the project. */
	bool elsewhere;
	bool signs[COUNT(signing_settings)];
	const char *format;
};

static int parse(const struct host *host, const char *text, entry_list *entries, struct error *err)
{
	auto_free char *git = *text ? host_find_program(host, "git") : NULL;
	auto_close int fd = git ? memfd_create("gitconfig", MFD_CLOEXEC) : -1;
	struct program program = {
		(const char *[]){ git, "config", "--file", "-", "--no-includes", "-lz", NULL },
		(const char *[]){ "GIT_CONFIG_NOSYSTEM=1", NULL }, .fds = &fd, .fd_count = 1
	};
	struct buffer listing = { 0 };

	if (!git)
		return 0;
	if (file_write(fd, text, strlen(text)) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return error_errno(err, "cannot pass it to git");

	int status = process_capture(&program, CONFIG_SIZE_MAX, &listing, err);

	if (status)
		return status < 0 ? -1
				  : error_set(err, "git cannot read it; 'git config -l' says why");
	for (char *rest = listing.data, *next; rest < listing.data + listing.length; rest = next) {
		next = rest + strlen(rest) + 1;

		const char *name = strsep(&rest, "\n");

		list_add(entries, (struct entry){ name, rest ? rest : "true" });
	}
	return 0;
}

static void add_quoted(struct buffer *out, const char *text, size_t length)
{
	buffer_add(out, "\"", 1);
	for (const char *at = text; at < text + length; at++)
		buffer_format(out, strchr("\"\\\n", *at) ? "\\%c" : "%c", *at == '\n' ? 'n' : *at);
	buffer_add(out, "\"", 1);
}

static void add_entry(struct buffer *out, const char *name, const char *value)
{
	const char *first = strchr(name, '.'), *last = strrchr(name, '.');

	if (!first || !value)
		return;
	buffer_format(out, "[%.*s%s", (int)(first - name), name, first < last ? " " : "");
	if (first < last)
		add_quoted(out, first + 1, (size_t)(last - first - 1));
	buffer_format(out, "]\n\t%s = ", last + 1);
	add_quoted(out, value, strlen(value));
	buffer_add(out, "\n", 1);
}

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

static bool is_wanted(const struct plan *plan, const struct entry *entry)
{
	bool wanted = false;

	list_each (pattern, &plan->tools.git_patterns)
		if (fnmatch(*pattern + (**pattern == '!'), entry->name, FNM_CASEFOLD) == 0)
			wanted = **pattern != '!';
	return wanted && !has_credentials(entry->name) && !has_credentials(entry->value);
}

static char *expand(const struct copying *copying, const char *directory, const char *path)
{
	const char *in_home = text_after(path, "~/");

	return in_home ? path_absolute(copying->derived->plan->host->home, in_home)
		       : path_absolute(directory, path);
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

static const char *value_inside(struct copying *copying, const struct entry *entry)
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

static void note_signing(struct copying *copying, const struct entry *entry)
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
	auto_free char *text = file_read_text(AT_FDCWD, path, CONFIG_SIZE_MAX);
	entry_list entries = { 0 };
	struct error ignored;

	if (text && strcasestr(text, "sign") &&
	    parse(copying->derived->plan->host, text, &entries, &ignored) == 0)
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

static void include(struct copying *copying, const char *name, const char *path,
		    struct buffer *out);

static void copy_entry(struct copying *copying, const char *directory, const struct entry *entry,
		       struct buffer *out)
{
	const char *name = entry->name, *relative = strstr(name, ":./");

	note_signing(copying, entry);
	if (!text_equal(name, "include.path") && fnmatch("includeif.*.path", name, 0) != 0) {
		if (is_wanted(copying->derived->plan, entry))
			add_entry(out, name, value_inside(copying, entry));
		return;
	}
	/* "gitdir:./" starts at the including file, which is elsewhere inside. */
	if (relative && text_after(name, "includeif.gitdir"))
		name = text_format("%.*s:%s%s", (int)(relative - name), name, directory,
				   relative + 2);
	if (!has_credentials(name))
		include(copying, name, expand(copying, directory, entry->value), out);
}

static const char *copy_config(struct copying *copying, const char *path)
{
	struct original original = derived_read(copying->derived, path);
	auto_free char *text = original.text, *directory = path_parent(path);
	entry_list entries = { 0 };
	struct buffer out = { 0 };
	struct error err;

	if (original.writable)
		scan(copying, original.writable);
	if (text && parse(copying->derived->plan->host, text, &entries, &err) < 0) {
		say("%s is left out of the sandbox: %s", path, err.text);
		copying->derived->incomplete = true;
	}
	list_each (entry, &entries)
		copy_entry(copying, directory, entry, &out);
	return out.length ? derived_write_copy(copying->derived, path, buffer_take(&out))
			  : original.writable;
}

static void include(struct copying *copying, const char *name, const char *path, struct buffer *out)
{
	bool elsewhere = copying->elsewhere;

	if (copying->open.count == DEPTH_MAX || strings_have(&copying->open, path))
		return;
	list_add(&copying->open, path);
	copying->elsewhere |= holds_elsewhere(copying, name);
	add_entry(out, name, copy_config(copying, path));
	copying->elsewhere = elsewhere;
	copying->open.count--;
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
	list_each (pattern, &plan->tools.git_patterns)
		buffer_format(description, "pattern %s\n", *pattern);
	list_each (addition, &plan->tools.git_additions)
		buffer_format(description, "addition %s\n", addition->value);
}

static void add_default_file(struct copying *copying, const char *name, const char *file,
			     struct buffer *out)
{
	auto_free char *path = in_config_home(copying->derived->plan->host, file);

	add_entry(out, name, copy_file(copying, name, path));
}

/* A submodule's .git names its directory; a worktree's, one in the repository's "worktrees". */
static void scan_repository(struct copying *copying)
{
	const char *project = copying->derived->plan->host->project;
	auto_free char *own = path_join(project, ".git");
	auto_free char *link = file_read_text(AT_FDCWD, own, PATH_MAX);
	const char *named = link ? text_after(link, "gitdir: ") : NULL;

	if (named)
		link[strcspn(link, "\r\n")] = '\0';

	auto_free char *git_dir = path_absolute(project, named ? named : own);
	auto_free char *parent = path_parent(git_dir);
	auto_free char *config = path_absolute(
		git_dir, named && text_ends_with(parent, "/worktrees") ? "../../config" : "config");
	struct original original = derived_read(copying->derived, config);

	free(original.text);
	if (original.writable)
		scan(copying, original.writable);
}

const char *tools_derive_git(struct derived *derived, const char *ignored)
{
	const struct plan *plan = derived->plan;
	struct copying copying = { derived, ignored, .format = "openpgp" };
	strings files = users_files(plan->host);
	struct buffer out = { 0 };

	add_default_file(&copying, "core.excludesfile", "ignore", &out);
	add_default_file(&copying, "core.attributesfile", "attributes", &out);
	list_each (file, &files)
		include(&copying, "include.path", *file, &out);
	list_each (addition, &plan->tools.git_additions)
		add_entry(&out, addition->words.items[0], addition->words.items[1]);
	derived_write(derived, "gitconfig", buffer_take(&out));
	scan_repository(&copying);
	return memchr(copying.signs, true, sizeof copying.signs) ? copying.format : "";
}
