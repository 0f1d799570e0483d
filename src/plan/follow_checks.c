/* What no setting is followed into: what a sandbox chose, and keys and tokens. */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "plan/following.h"
#include "store/written.h"

#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/=."

enum {
	SMALL_FILE_SIZE_MAX = 64 << 10,
	TOKEN_LENGTH_MIN = 7,
	ENTRIES_MAX = 10000
};

static bool is_hidden(const struct plan *plan, const char *real)
{
	list_each (cover, &plan->covers)
		if (cover->kind == MOUNT_HIDDEN && path_below(real, resolve_path(cover->path).path))
			return true;
	return !following_is_free(plan, real);
}

static bool sandbox_writes(const struct plan *plan, const char *path)
{
	list_each (mount, &plan->mounts)
		if (mount->shows && mount_is_writable(mount) && path_below(path, mount->shows))
			return true;
	return path_below(path, plan->host->state_dir);
}

static bool sandbox_writes_link(const struct plan *plan, const struct resolved *resolved)
{
	list_each (link, &resolved->links)
		if (sandbox_writes(plan, link->target))
			return true;
	return false;
}

bool follow_is_writable(const struct plan *plan, const char *path)
{
	struct resolved resolved = resolve_path(path);

	return sandbox_writes(plan, resolved.path) || sandbox_writes_link(plan, &resolved);
}

static bool leaves_place(const struct host *host, const char *path, const char *target)
{
	const char *place = written_place(host, path);

	return place && !path_below(target, place);
}

bool follow_was_planted(const struct host *host, const char *path, const char *target)
{
	struct resolved resolved = resolve_path(path);

	list_each (link, &resolved.links)
		if (leaves_place(host, link->target, target))
			return true;
	return !path_below(resolved.path, target) && leaves_place(host, resolved.path, target);
}

/* Most launches follow nothing, and need not look where these lead. */
static const strings *secret_paths(struct following *following)
{
	strings *paths = &following->secret_paths;

	for (size_t i = following->resolved ? 0 : paths->count; i-- > 0;)
		list_add(paths, resolve_path(paths->items[i]).path);
	following->resolved = true;
	return paths;
}

bool following_is_too_wide(struct following *following, const char *directory)
{
	const struct host *host = following->plan->host;

	list_each (secret, secret_paths(following))
		if (path_below(*secret, directory))
			return true;
	return path_below(host->home, directory) || path_below(host->project, directory) ||
	       path_below(host->config_dir, directory) || path_below(host->state_dir, directory);
}

/* Whether what follows the "=" or ":" at `sign` is a token, as in API_KEY="abc123". */
static bool assigns_token(const char *line, const char *sign)
{
	static const char *const endings[] = { "token",	 "secret", "password",
					       "passwd", "_key",   "apikey" };
	const char *value = sign + 1 + strspn(sign + 1, " \t\"'");
	size_t length = strspn(value, TOKEN_CHARACTERS);

	while (sign > line && strchr(" \t\"'", sign[-1]))
		sign--;
	for (size_t i = 0; length >= TOKEN_LENGTH_MIN && i < COUNT(endings); i++) {
		size_t size = strlen(endings[i]);

		if ((size_t)(sign - line) >= size &&
		    strncasecmp(sign - size, endings[i], size) == 0)
			return strchr(" \t\r\"';,", value[length]) && *value != '/';
	}
	return false;
}

/* In source code and prose such lines are seldom tokens, so there only a private key counts. */
static bool holds_secret(char *text, bool is_source)
{
	for (const char *line; (line = strsep(&text, "\n"));) {
		if (text_after(line, "-----BEGIN ") && strstr(line, "PRIVATE KEY"))
			return true;
		for (const char *sign = line; !is_source && (sign = strpbrk(sign, "=:")); sign++)
			if (assigns_token(line, sign))
				return true;
	}
	return false;
}

/* Whether a "!" pattern is the last to match, as for a name that ends in .py. */
static bool is_source_name(const struct following *following, const char *name)
{
	strings patterns = { 0 };

	list_add(&patterns, "*");
	list_append(&patterns, &following->secret_names);

	bool source = !settings_match(&patterns, name);

	free(patterns.items);
	return source;
}

/* A program may be called block-secrets, so its name does not count. */
static bool is_secret_file(const struct following *following, const char *real)
{
	auto_free char *text = file_read_text(AT_FDCWD, real, SMALL_FILE_SIZE_MAX);
	const char *name = path_name(real);
	bool program = text ? text_after(text, "#!") || text_after(text, "\177ELF")
			    : access(real, X_OK) == 0;

	return (!program && settings_match(&following->secret_names, name)) ||
	       holds_secret(text, is_source_name(following, name));
}

const char *following_refusal(struct following *following, const struct resolved *target)
{
	const struct plan *plan = following->plan;
	const char *file = following->setting.file, *real = target->path;
	struct stat status;

	if (sandbox_writes_link(plan, target))
		return "a sandbox can change a link on the way";
	if (file && follow_is_writable(plan, file))
		return "a sandbox can write the setting";
	if (follow_is_inside(plan, real))
		return NULL;
	if (file && follow_was_planted(plan->host, file, real))
		return "an earlier sandbox could have written the setting";
	list_each (link, &target->links)
		if (leaves_place(plan->host, link->target, real))
			return "an earlier sandbox could have made a link on the way";
	if (lstat(real, &status) < 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return "it is neither a file nor a directory";
	if (path_below(real, plan->host->state_dir) || is_hidden(plan, real))
		return "it is hidden";

	bool secret = target->file ? is_secret_file(following, real)
				   : settings_match(&following->secret_names, path_name(real));

	list_each (path, secret_paths(following))
		secret |= path_below(real, *path) != NULL;
	if (secret)
		return "it may hold a key or token";
	return !target->file && following_is_too_wide(following, real) ? "it holds too much else"
								       : NULL;
}

struct blanking {
	struct following *following;
	const char *directory;
	size_t entries;
	mount_list rows;
};

/* These hold what was installed, in great numbers, and nothing of the user's. */
static bool is_installed(const char *name)
{
	auto_free char *key = text_format(" %s ", name);

	return strstr(" node_modules site-packages objects ", key) || text_after(name, "python3");
}

static int blank_if_secret(struct walk *walk, int dir_fd, const char *name,
			   const struct stat *status)
{
	struct blanking *blanking = walk->context;
	const struct following *following = blanking->following;
	bool directory = S_ISDIR(status->st_mode);

	if (++blanking->entries > ENTRIES_MAX)
		return -1;
	if (!settings_match(&following->secret_names, name) && !text_ends_with(name, ".pem"))
		return following->installation || is_installed(name) ? WALK_SKIP : 0;

	const char *path = path_join(blanking->directory, walk->path.data);

	if ((directory && !following->installation) ||
	    (S_ISREG(status->st_mode) && is_secret_file(following, path)))
		list_add(&blanking->rows,
			 (struct mount){ directory ? MOUNT_EMPTY : MOUNT_FILE, path, .content = "",
					 .origin = following->setting.origin, .kept = true });
	return WALK_SKIP;
}

bool following_blank_secrets(struct following *following, const char *directory)
{
	auto_close int fd = file_open(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY);
	struct blanking blanking = { following, directory };
	struct walk walk = { blank_if_secret, .context = &blanking };

	if (!is_installed(path_name(directory)) && walk_inside(&walk, fd) < 0)
		return false;
	list_each (row, &blanking.rows) {
		plan_add(following->plan, *row);
		follow_miss(following->plan, row->target,
			    "it looks empty, as it may hold a key or token", row->origin);
	}
	return true;
}
