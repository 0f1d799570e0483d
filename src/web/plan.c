#include "web/plan.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "copy/plan.h"
#include "net/plan.h"
#include "plan/env.h"
#include "store/store.h"

enum {
	/* As much of a project's name as that of its state keeps. */
	LABEL_MAX = 40,
	RECORD_SIZE_MAX = 4096,
};

int web_server_find(const struct host *host, struct web_server *server, struct error *err)
{
	auto_free char *path = path_join(host->state_dir, WEB_RECORD);
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	struct flock lock = { .l_type = F_RDLCK };
	struct buffer text = { 0 };

	if (fd < 0 || fcntl(fd, F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
		return 0;

	const char *rest = file_read(fd, RECORD_SIZE_MAX, &text) < 0
				   ? NULL
				   : text_after(text.data, WEB_RECORD_START);
	strings lines = text_split(rest ? rest : "", "\n");

	if (lines.count != 3)
		return error_set(err,
				 "the server (process %d) is a newer dev-sandbox's; use that one",
				 lock.l_pid);
	*server = (struct web_server){ lock.l_pid, (uint16_t)strtoul(lines.items[0], NULL, 10),
				       lines.items[1], lines.items[2] };
	return 1;
}

/* Small letters and digits, with one hyphen for whatever stands between them. */
static void make_label(const char *name, size_t length, char label[LABEL_MAX + 1])
{
	size_t used = 0;

	for (size_t i = 0; i < length && i < LABEL_MAX; i++) {
		if (isalnum((unsigned char)name[i]))
			label[used++] = (char)tolower(name[i]);
		else if (used && label[used - 1] != '-')
			label[used++] = '-';
	}
	label[used - (used && label[used - 1] == '-')] = '\0';
	if (!used)
		memcpy(label, "project", sizeof "project");
}

char *web_label(const char *name)
{
	char label[LABEL_MAX + 1];

	make_label(name, strlen(name), label);
	return text_copy(label);
}

char *web_unique_name(const char *project)
{
	auto_free char *label = web_label(path_name(project));

	return text_format("%s-%06" PRIx64, label, text_hash(project) & 0xffffff);
}

/* When the project was first used; for one without state, later than any other. */
static int64_t first_use_ns(const char *state)
{
	auto_free char *record = path_join(state, "project");
	struct stat status;

	if (stat(record, &status) < 0)
		return INT64_MAX;
	return clock_ns(status.st_mtim);
}

char *web_name(const struct host *host, const strings *states, const char *project)
{
	auto_free char *own = store_path_of(host, project);
	char label[LABEL_MAX + 1], other[LABEL_MAX + 1];

	make_label(path_name(project), strlen(path_name(project)), label);
	list_each (state, states) {
		const char *name = path_name(*state), *hash = strrchr(name, '-');

		make_label(name, hash ? (size_t)(hash - name) : 0, other);
		if (!hash || strcmp(label, other) != 0 || strcmp(*state, own) == 0)
			continue;

		int64_t theirs = first_use_ns(*state), ours = first_use_ns(own);

		if (theirs < ours || (theirs == ours && strcmp(*state, own) < 0))
			return web_unique_name(project);
	}
	return text_copy(label);
}

char *web_name_of_copy(const char *name, const char *copy)
{
	return copy ? text_format("%s--%s", name, web_label(copy)) : text_copy(name);
}

char *web_url(const struct web_server *server, const char *name, uint16_t port)
{
	return port ? text_format("http://%u.%s.localhost:%u", port, name, server->port)
		    : text_format("http://PORT.%s.localhost:%u", name, server->port);
}

int plan_web(struct plan *plan, const struct settings *settings, struct error *err)
{
	const struct host *host = plan->host;
	struct web_server server = { 0 };

	if (!net_is_private(plan->net) || !plan->net->publish.count ||
	    web_server_find(host, &server, err) <= 0)
		return 0;

	strings states = store_all(host);

	plan_setenv(
		plan, "DEV_SANDBOX_URL",
		web_url(&server,
			web_name_of_copy(web_name(host, &states, host->project), plan->copy->name),
			0),
		"serve");
	return 0;
}
