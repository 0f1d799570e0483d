/* dev-sandbox apply */
#include "copy/apply.h"

#include "base/progress.h"
#include "base/walk.h"
#include "cli/invocation.h"
#include "guard/plan.h"

enum {
	FLAG_IGNORED = 1,
	FLAG_NO_COMMITS = 2,
	FLAG_UNDO = 4,
	FLAG_MARKERS = 8,
};

int apply_command(struct invocation *invocation, struct error *err)
{
	int flags = invocation_flags(invocation, "--ignored --no-commits --undo --markers", err);
	strings names = invocation->request.arguments;
	const char *name = names.count ? *names.items
				       : settings_text(&invocation->options, KEY_COPY_NAME, NULL);
	struct store store;
	struct plan plan;

	if (flags < 0)
		return -1;
	if (names.count > 1 || invocation->request.command.count ||
	    (flags & FLAG_UNDO && (name || flags != FLAG_UNDO)))
		return invocation_misuse(invocation, err);
	invocation->request.arguments = (strings){ 0 };
	if (invocation_plan(invocation, &plan, err) < 0 ||
	    store_open(&invocation->host, &store, err) < 0)
		return -1;

	struct applying applying = { &invocation->host,
				     &store,
				     settings_flag(&invocation->settings, KEY_NO_GUARD)
					     ? NULL
					     : plan.guard,
				     store_lock(&store, COPIES, err),
				     .with_ignored = flags & FLAG_IGNORED,
				     .without_commits = flags & FLAG_NO_COMMITS,
				     .with_markers = flags & FLAG_MARKERS };
	copy_list copies = copies_list(store.dir_fd);

	if (applying.copies_fd < 0 ||
	    (!(flags & FLAG_UNDO) && !(name = copy_choose(&copies, name, err))))
		return -1;
	walk_prepare();
	copy_sweep(applying.copies_fd);

	int status = name ? apply_copy(&applying, name, err) : apply_undo(&applying, err);

	progress_end();
	return status;
}
