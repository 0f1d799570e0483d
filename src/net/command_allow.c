/* dev-sandbox allow [--save] HOST[:PORT]... */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/invocation.h"
#include "config/ini.h"
#include "config/source.h"
#include "config/trust.h"
#include "net/control.h"
#include "net/plan.h"
#include "store/running.h"

/* The last line that opens a section, or "". */
static char *last_section(const char *text)
{
	const char *section = "";

	for (const char *line = text; *line; line += strcspn(line, "\n")) {
		line += strspn(line, " \t\r\n");
		if (*line == '[')
			section = line;
	}
	return text_slice(section, strcspn(section, "]"));
}

static bool is_listed(const setting_list *settings, const char *destination)
{
	bool listed = false;

	/* An empty value clears the list. */
	list_each (setting, settings)
		if (setting->key == KEY_ALLOW)
			listed = setting->value &&
				 (listed || text_equal(setting->value, destination));
	return listed;
}

/* `text` with the rules that it lacks, on lines that end with `end`. */
static char *with_rules(const char *text, const char *end, const setting_list *settings,
			const strings *destinations)
{
	auto_free char *section = last_section(text);
	bool in_section = strcasecmp(section, "[network") == 0;
	struct buffer out = { 0 };

	buffer_add_text(&out, text);
	list_each (destination, destinations) {
		if (is_listed(settings, *destination))
			continue;
		if (out.length && out.data[out.length - 1] != '\n')
			buffer_add_text(&out, end);
		if (!in_section)
			buffer_format(&out, "%s[network]%s", *text ? end : "", end);
		buffer_format(&out, "allow = %s%s", *destination, end);
		in_section = true;
	}
	return buffer_take(&out);
}

/* The sandbox can write this file, so only a version that the user has accepted is built on. */
static int save(const struct host *host, const strings *destinations, struct error *err)
{
	auto_free char *path = path_join(host->project, TRUST_FILE);
	auto_close int project_fd = file_open(AT_FDCWD, host->project, O_RDONLY | O_DIRECTORY);
	struct stat status = { .st_mode = S_IFREG | 0644 };
	auto_free char *text = NULL;
	setting_list settings = { 0 };

	if (project_fd < 0 || (file_status(project_fd, TRUST_FILE, &status) < 0 && errno != ENOENT))
		return error_errno(err, "cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return error_set(err, "%s is not a plain file; add the rule by hand", path);
	if (source_read_project(host->project, TRUST_FILE, &text, err) < 0)
		return -1;
	if (!trust_known(host, text ? text : ""))
		return error_set(
			err,
			"%s has changes that you have not accepted; run 'dev-sandbox trust' first",
			path);
	if (text && ini_read(text, path, host, &settings, err) < 0)
		return -1;

	/* `text` has lost the file's line ends. Should they differ in more, it is not accepted. */
	auto_free char *bytes = file_read_text(project_fd, TRUST_FILE, SOURCE_SIZE_MAX);
	const char *end = bytes && strstr(bytes, "\r\n") ? "\r\n" : "\n";
	auto_free char *version = with_rules(text ? text : "", "\n", &settings, destinations);
	auto_free char *saved = with_rules(bytes ? bytes : "", end, &settings, destinations);

	if (text_equal(text, version))
		return 0;
	if (text && !bytes)
		return error_errno(err, "cannot read %s", path);
	if (trust_accept(host, version, err) < 0)
		return -1;
	if (file_replace(project_fd, TRUST_FILE, saved, strlen(saved), status.st_mode & 0666) < 0)
		return error_errno(err, "cannot write %s", path);
	say("saved in %s", path);
	return 0;
}

/* Returns how many sandboxes were told. */
static int tell_running(const struct host *host, const strings *destinations, struct error *err)
{
	running_list all = running_find(host, false);
	int told = 0;

	list_each (running, &all) {
		if (!net_has_gateway(running->dir_fd))
			continue;
		list_each (destination, destinations)
			if (net_allow(running->dir_fd, *destination, err) < 0)
				return -1;
		told++;
	}
	return told;
}

int allow_command(struct invocation *invocation, struct error *err)
{
	int saving = invocation_flags(invocation, "--save", err);
	const struct host *host = &invocation->host;
	strings destinations = { 0 };
	struct net_plan checked = { 0 };
	struct net_rule rule = { 0 };

	if (saving < 0 || invocation_project(invocation, err) < 0)
		return -1;
	if (!invocation->request.arguments.count)
		return invocation_misuse(invocation, err);
	list_each (word, &invocation->request.arguments) {
		if (net_rule_parse(*word, &rule, err) < 0 || net_add_rule(&checked, &rule, err) < 0)
			return -1;
		list_add(&destinations, destination_format(&rule.to));
	}
	if (saving && save(host, &destinations, err) < 0)
		return -1;

	int told = tell_running(host, &destinations, err);

	if (told == 0 && !saving)
		return error_set(
			err, "%s",
			getenv("DEV_SANDBOX")
				? "a sandbox cannot widen its own network; run this on the host"
				: "no sandbox with a private network is running in this project; "
				  "--save allows it from the next start on");
	return told < 0 ? -1 : 0;
}
