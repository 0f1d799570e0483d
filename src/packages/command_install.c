/* dev-sandbox install [--remove] PACKAGE... | --list | --refresh */
#include <string.h>

#include "ask/grant.h"
#include "cli/invocation.h"
#include "packages/layer.h"
#include "packages/plan.h"

enum {
	FLAG_REMOVE = 1,
	FLAG_LIST = 2,
	FLAG_REFRESH = 4
};

/* Whether two requests are for one package, whatever versions they ask for. */
static bool same_package(const char *a, const char *b)
{
	size_t length = strcspn(a, "=/");

	return length == strcspn(b, "=/") && strncmp(a, b, length) == 0;
}

static int change(strings *wanted, const char *word, int flags, struct error *err)
{
	strings others = { 0 };

	if (!apt_is_request(word))
		return error_set(err, "'%s' is not a package's name; try 'apt search'", word);
	list_each (other, wanted)
		if (!same_package(*other, word))
			list_add(&others, *other);
	if (flags == FLAG_REMOVE && others.count == wanted->count)
		return error_set(err, "%s was not asked for here; see 'dev-sandbox install --list'",
				 word);
	if (flags != FLAG_REMOVE)
		list_add(&others, word);
	*wanted = others;
	return 0;
}

static int rebuild(const struct host *host, const struct store *store, const struct apt *apt,
		   const strings *wanted, struct error *err)
{
	auto_close int downloads_fd = store_directory(store, LAYER_DOWNLOADS, err);
	auto_free char *downloads = store_path(host, LAYER_DOWNLOADS);
	package_list packages = { 0 };
	struct buffer names = { 0 };
	char *layer;

	if (downloads_fd < 0 ||
	    (wanted->count && apt_fetch(apt, wanted, downloads, &packages, err) < 0) ||
	    layer_build(store, apt, wanted, &packages, err) < 0)
		return -1;
	list_each (package, &packages)
		buffer_format(&names, " %s", package->name);
	if (packages.count)
		say("this project's sandboxes have, beyond the host's packages:%s", names.data);
	else
		say(wanted->count ? "the host has all of that already, and so has every sandbox"
				  : "this project's sandboxes have only the host's packages");
	if (packages_find_layer(host, &layer, err) < 0)
		return -1;
	grant_packages(host, layer, wanted);
	layer_tidy(store, &packages, store_leave(store));
	return 0;
}

int install_command(struct invocation *invocation, struct error *err)
{
	const struct host *host = &invocation->host;
	const strings *arguments = &invocation->request.arguments;
	int flags = invocation_flags(invocation, "--remove --list --refresh", err);
	strings wanted = { 0 };
	struct store store;
	struct apt apt;

	if (flags < 0)
		return -1;
	if ((flags & (flags - 1)) || (flags > FLAG_REMOVE) == (arguments->count > 0) ||
	    invocation->request.command.count)
		return invocation_misuse(invocation, err);
	if (text_equal(getenv("DEV_SANDBOX"), "enabled"))
		return error_set(err, "this is a sandbox; run that outside, in the project");
	/* apt_open() waits for other installs, so the list is read after it. */
	if (invocation_project(invocation, err) < 0 ||
	    (flags != FLAG_LIST &&
	     (apt_open(host, &apt, err) < 0 || store_open(host, &store, err) < 0)) ||
	    layer_wanted(host, &wanted, err) < 0)
		return -1;
	if (flags == FLAG_LIST) {
		list_each (word, &wanted)
			print_line("%s", *word);
		return 0;
	}
	list_each (word, arguments)
		if (change(&wanted, *word, flags, err) < 0)
			return -1;
	return rebuild(host, &store, &apt, &wanted, err);
}
