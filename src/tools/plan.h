/*
 * The user's own tools, settings and keys. The files in this folder are in the launcher, and only
 * plan. Whatever reads the user's settings or runs the user's programs is in helper/.
 */
#pragma once

#include "plan/plan.h"

/* Where the sandbox finds what is derived from the user's settings. */
#define TOOLS_DERIVED_DIR "/run/dev-sandbox/derived"

/* Files in the sandbox's home that hold both the user's lines and the sandbox's own. */
#define HOME_GITCONFIG ".gitconfig"
#define HOME_KNOWN_HOSTS ".ssh/known_hosts"
#define HOME_DIRENV_ALLOW ".local/share/direnv/allow"

struct tools_plan {
	/* The entries of the host's PATH. */
	strings on_path;
	/* The host's directories of programs that are inside as DIR-host. */
	strings program_directories;
	/* The `versions` settings whose toolchain is in use. */
	setting_list versions;
	/* Settings files in toolchains, which come filtered: the host's path and the one inside. */
	setting_list filtered;
	/* What is said at the project's first launch to which it applies. */
	strings said_once;
};

/* Each is in the file of its name. The first two come early in the plan, and the rest last. */
int plan_toolchains(struct plan *plan, const struct settings *settings, struct error *err);
int plan_credentials(struct plan *plan, const struct settings *settings, struct error *err);
int plan_tracked(struct plan *plan, const struct settings *settings, struct error *err);
int plan_dev_shell(struct plan *plan, const struct settings *settings, struct error *err);
int plan_user_settings(struct plan *plan, const struct settings *settings, struct error *err);

/* Lists the entries of PATH that are not inside. It is in toolchains.c. */
void list_unshared_path(struct plan *plan);

/* A job for the helper's `verb`, in the directory "derived/NAME" of the project's state. */
struct derived_job tools_job(const struct host *host, const char *verb, const char *name);

/* Whether the cover comes from `hide`, rather than from dev-sandbox itself. */
static inline bool is_users_cover(const struct cover *cover)
{
	return cover->kind == MOUNT_HIDDEN && cover->order != SIZE_MAX;
}

/* The name in TOOLS_DERIVED_DIR of what was made for `path`. Allocated. */
char *tools_derived_name(const char *path);
