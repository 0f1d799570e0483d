#include "plan/share.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
	LINKS_MAX = 40
};

/* Goes name by name, as the kernel does. */
static void walk(struct resolved *resolved, const char *path)
{
	auto_free char *pending = text_copy(path);
	char *rest = pending;

	resolved->path = text_copy("/");
	for (const char *name; (name = strsep(&rest, "/"));) {
		if (!*name)
			continue;

		auto_free char *before = resolved->path;
		struct stat status;

		resolved->path = path_absolute(before, name);
		if (resolved->failure)
			continue;
		if (lstat(resolved->path, &status) < 0) {
			resolved->failure = errno;
			continue;
		}
		resolved->file = !S_ISDIR(status.st_mode);
		if (!S_ISLNK(status.st_mode))
			continue;

		char *content = file_read_link(AT_FDCWD, resolved->path);

		if (!content || resolved->links.count == LINKS_MAX) {
			resolved->failure = content ? ELOOP : errno;
			free(content);
			continue;
		}
		list_add(&resolved->links,
			 (struct mount){ MOUNT_LINK, resolved->path, .content = content,
					 .shows = resolved->path });
		resolved->file = false;
		resolved->path = text_copy(*content == '/' ? "/" : before);
		rest = path_join(content, rest ? rest : "");
		free(pending);
		pending = rest;
	}
}

struct resolved share_resolve(const char *path)
{
	auto_close int fd = file_open(AT_FDCWD, path, O_PATH);
	struct resolved resolved = { 0 };
	struct stat status;

	if (fd < 0 && errno == ELOOP) {
		walk(&resolved, path);
		return resolved;
	}
	if (fd < 0 || fstat(fd, &status) < 0)
		resolved.failure = errno;
	else
		resolved.file = !S_ISDIR(status.st_mode);
	resolved.path = path_absolute("/", path);
	return resolved;
}

const char *share_closed_directory(const char *path)
{
	const mode_t open_to_owner = S_IRUSR | S_IXUSR;
	struct stat status;

	for (path = share_resolve(path).path; lstat(path, &status) < 0; path = path_parent(path))
		if (errno != EACCES)
			return NULL;
	return status.st_uid == geteuid() && ~status.st_mode & open_to_owner ? path : NULL;
}

int plan_share(struct plan *plan, struct mount mount, bool required, struct error *err)
{
	const char *spelled = mount.source, *project = plan->host->project;
	struct resolved resolved = share_resolve(spelled);
	bool same_path = !mount.target || strcmp(mount.target, spelled) == 0;

	errno = resolved.failure;
	if (errno && required)
		return error_errno(err, "%s: cannot share %s", mount.origin, spelled);
	if (errno) {
		plan_skip(plan, spelled, strerror(errno), mount.origin);
		return 0;
	}
	if (!resolved.path[1])
		return error_set(
			err,
			"%s: cannot share all of /; the system is there already, so name the other directories that you need",
			mount.origin);
	list_each (link, &resolved.links) {
		list_add(&plan->links,
			 (struct followed_link){ link->target, resolved.path, mount.origin,
						 mount.kind != MOUNT_READ_ONLY });
		link->origin = mount.origin;
		if (same_path)
			plan_add(plan, *link);
	}
	/* A dotfile that leads into the project is there already, and must stay writable. */
	if (same_path && path_below(resolved.path, project) && !path_below(spelled, project))
		return 1;
	mount.source = resolved.path;
	mount.target = same_path ? resolved.path : mount.target;
	mount.file = resolved.file;
	plan_add(plan, mount);
	return 1;
}

int plan_share_read_only(struct plan *plan, const char *path, const char *origin, struct error *err)
{
	return plan_share(plan, (struct mount){ MOUNT_READ_ONLY, .source = path, .origin = origin },
			  false, err);
}

static bool leaves(const struct followed_link *link, const char *area)
{
	return path_below(link->path, area) && !path_below(link->destination, area);
}

int plan_check_links(const struct plan *plan, struct error *err)
{
	const struct host *host = plan->host;

	list_each (link, &plan->links) {
		/* Even within the project, it could lead to what a cover keeps read-only. */
		bool planted = leaves(link, host->project) ||
			       path_below(link->path, host->state_dir) ||
			       (link->writable && path_below(link->path, host->project));

		list_each (mount, &plan->mounts)
			planted |= mount->shows && mount_is_writable(mount) &&
				   leaves(link, mount->shows);
		if (planted)
			return error_set(
				err,
				"%s: %s is a link that a sandbox could have made, and leads to %s; "
				"if you mean to share that, give its own path",
				link->origin, link->path, link->destination);
	}
	return 0;
}
