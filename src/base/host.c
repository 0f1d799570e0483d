#include "base/host.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

enum {
	ACCOUNTS_SIZE_MAX = 64 << 20,
	ACCOUNT_FIELDS = 7
};

/* Cuts the line of `lines` whose third field is `id` into its fields. */
static bool find_account(char *lines, const char *id, const char *fields[ACCOUNT_FIELDS])
{
	for (char *line; (line = strsep(&lines, "\n"));) {
		for (int i = 0; i < ACCOUNT_FIELDS; i++)
			fields[i] = line ? strsep(&line, ":") : "";
		if (!strcmp(fields[2], id))
			return true;
	}
	for (int i = 0; i < ACCOUNT_FIELDS; i++)
		fields[i] = "";
	return false;
}

/*
 * Looks in the file, then asks getent, which knows LDAP, sssd and homed accounts. A statically
 * linked launcher cannot load the C library's own modules for those.
 */
static void look_up(const char *database, unsigned number, const char *fields[ACCOUNT_FIELDS])
{
	auto_free char *path = path_join("/etc", database);
	auto_free char *id = text_format("%u", number);
	struct buffer answer = { 0 };

	if (find_account(file_read_trusted(path, ACCOUNTS_SIZE_MAX), id, fields))
		return;

	/* Not from PATH: the project, which must be left out of it, is not known yet. */
	static const char *const getent[] = { "/usr/bin/getent",
					      "/run/current-system/sw/bin/getent" };

	for (size_t i = 0; i < COUNT(getent) && !answer.data; i++) {
		struct program program = { .argv = (const char *[]){ getent[i], database, id,
								     NULL } };

		process_capture(&program, ACCOUNTS_SIZE_MAX, &answer, UNREPORTED);
	}
	find_account(answer.data, id, fields);
}

static const char *either(const char *first, const char *second)
{
	return first && *first ? first : second;
}

/* The real path of the part that exists, with the rest appended. */
static char *real_so_far(const char *path)
{
	char *real = realpath(path, NULL);

	if (real || !path[1])
		return real ? real : text_copy(path);

	auto_free char *parent = path_parent(path);
	auto_free char *real_parent = real_so_far(parent);

	return path_join(real_parent, path_name(path));
}

char *host_movable_path(const struct host *host, const char *variable, const char *usual,
			const char *name)
{
	const char *chosen = getenv(variable);
	auto_free char *base = path_absolute(host->home, chosen && *chosen == '/' ? chosen : usual);

	return path_join(base, name);
}

static int find_installation(struct host *host, struct error *err)
{
	char *self = file_read_link(AT_FDCWD, "/proc/self/exe");

	if (!self)
		return error_errno(err,
				   "cannot find this program: is /proc mounted? /proc/self/exe");

	auto_free char *directory = path_parent(self);
	bool helper = text_ends_with(directory, "/libexec/dev-sandbox");

	host->prefix = path_absolute(directory, helper ? "../.." : "..");
	host->executable = helper ? path_join(host->prefix, "bin/dev-sandbox") : self;
	return 0;
}

int host_probe(struct host *host, struct error *err)
{
	const char *user[ACCOUNT_FIELDS], *group[ACCOUNT_FIELDS];

	*host = (struct host){ .uid = geteuid(), .gid = getegid(), .cwd = getcwd(NULL, 0) };
	look_up("passwd", host->uid, user);
	look_up("group", host->gid, group);
	host->user = either(user[0], "user");
	host->full_name = user[4];
	host->group = either(group[0], host->user);
	host->shell = text_copy(either(getenv("SHELL"), either(user[6], "/bin/sh")));

	const char *home = either(getenv("HOME"), user[5]);

	if (*home != '/')
		return error_set(err, "HOME must be set to the absolute path of your home");
	host->home_spelled = path_absolute("/", home);
	host->home = real_so_far(host->home_spelled);
	if (!host->home[1])
		return error_set(err, "HOME is /; set it to a directory of your own");
	host->config_dir = host_movable_path(host, "XDG_CONFIG_HOME", ".config", "dev-sandbox");

	auto_free char *state_dir =
		host_movable_path(host, "XDG_STATE_HOME", ".local/state", "dev-sandbox");

	host->state_dir = real_so_far(state_dir);
	return find_installation(host, err);
}

static const char *enclosing_work_tree(const struct host *host)
{
	for (const char *at = host->cwd; !path_below(host->home, at); at = path_parent(at)) {
		auto_free char *git = path_join(at, ".git");
		struct stat status;

		/* Like git, distrust what somebody else put in a parent such as /tmp. */
		if (lstat(git, &status) == 0 && status.st_uid == host->uid)
			return at;
	}
	return host->cwd;
}

int host_find_project(struct host *host, const char *chosen, struct error *err)
{
	struct stat status;

	if (!chosen && !host->cwd)
		return error_set(err, "the current directory no longer exists; cd to a project");

	const char *project = chosen ? realpath(chosen, NULL) : enclosing_work_tree(host);

	if (!project || stat(project, &status) < 0)
		return error_errno(err, "cannot use %s as the project", chosen ? chosen : project);
	if (!S_ISDIR(status.st_mode))
		return error_set(err, "cannot use %s as the project: it is not a directory",
				 project);
	if (path_below(host->home, project))
		return error_set(err,
				 "%s cannot be the project: all of your home would be writable; "
				 "cd to a project or pass --project DIR",
				 project);
	if (path_below(project, host->state_dir))
		return error_set(err, "%s cannot be the project: it is dev-sandbox's own state",
				 project);
	host->project = project;
	return 0;
}

struct host host_in(const struct host *host, const char *project)
{
	struct host there = *host;

	there.project = project;
	return there;
}

const char *host_place_in_project(const struct host *host)
{
	return host->cwd && path_below(host->cwd, host->project) ? host->cwd : host->project;
}

char *host_typed_path(const struct host *host, const char *path)
{
	return path_absolute(host->cwd ? host->cwd : "/", path);
}

char *host_expand_home(const struct host *host, const char *path)
{
	return text_after(path, "~/") ? path_join(host->home, path + 2) : text_copy(path);
}

char *host_shorten_home(const struct host *host, const char *path)
{
	const char *rest = path_below(path, host->home);

	return rest ? path_join("~", rest) : text_copy(path);
}

char *host_libexec(const struct host *host, const char *name)
{
	auto_free char *directory = path_join(host->prefix, "libexec/dev-sandbox");

	return path_join(directory, name);
}

char *host_share(const struct host *host, const char *name)
{
	auto_free char *directory = path_join(host->prefix, "share/dev-sandbox");

	return path_join(directory, name);
}

/* Whether `path`, or any directory or link on the way to it, is the sandbox's to change. */
static bool sandbox_decides(const struct host *host, const char *path)
{
	auto_free char *real = realpath(path, NULL);
	auto_free char *parent = path_parent(path);

	return !real || (host->project && path_below(real, host->project)) ||
	       path_below(real, host->state_dir) || (parent[1] && sandbox_decides(host, parent));
}

char *host_find_program(const struct host *host, const char *name)
{
	auto_free char *directories = text_copy(either(getenv("PATH"), "/usr/bin:/bin"));

	for (char *rest = directories, *directory; (directory = strsep(&rest, ":"));) {
		auto_free char *path = path_join(directory, name);
		struct stat status;

		if (*directory == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
		    access(path, X_OK) == 0 && !sandbox_decides(host, path))
			return take_text(&path);
	}
	return NULL;
}
