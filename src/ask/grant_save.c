/* Grants as lines of the project's .dev-sandbox.ini, whose other bytes stay as they are. */
#include <string.h>

#include "ask/grant.h"
#include "base/file.h"
#include "base/path.h"
#include "config/ini.h"
#include "config/source.h"
#include "config/trust.h"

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

static enum key_id key_of(const struct grant *grant)
{
	return grant->kind == ASK_READ ? KEY_RO : grant->kind == ASK_WRITE ? KEY_RW : KEY_ALLOW;
}

static bool is_listed(const setting_list *settings, const struct grant *grant)
{
	bool listed = false;

	/* An empty value clears the list. */
	list_each (setting, settings)
		if (setting->key == key_of(grant))
			listed = setting->value &&
				 (listed || text_equal(setting->value, grant->subject));
	return listed;
}

/* A value that reads back as `text`. A path in the home is written so that it suits a colleague. */
static char *as_value(const struct host *host, const char *text)
{
	struct buffer value = { 0 };

	if (!strpbrk(text, " \t;#$'\"\\"))
		return *text == '/' ? host_shorten_home(host, text) : text_copy(text);
	buffer_add_text(&value, "\"");
	for (; *text; text++)
		buffer_format(&value,
			      *text == '$'	      ? "$%c"
			      : strchr("\"\\", *text) ? "\\%c"
						      : "%c",
			      *text);
	buffer_add_text(&value, "\"");
	return buffer_take(&value);
}

/* `text` with the grants that it lacks, on lines that end with `end`. */
static char *with_grants(const struct host *host, const char *text, const char *end,
			 const setting_list *settings, const grant_list *grants)
{
	struct buffer out = { 0 };

	buffer_add_text(&out, text);
	list_each (grant, grants) {
		const struct key *key = &keys[key_of(grant)];
		auto_free char *section = last_section(out.data);
		auto_free char *value = as_value(host, grant->subject);

		if (is_listed(settings, grant))
			continue;
		if (out.length && out.data[out.length - 1] != '\n')
			buffer_add_text(&out, end);
		if (!*section || strcasecmp(section + 1, key->section) != 0)
			buffer_format(&out, "%s[%s]%s", out.length ? end : "", key->section, end);
		buffer_format(&out, "%s = %s%s", key->name, value, end);
	}
	return buffer_take(&out);
}

/* The sandbox may have chosen a path, so that its line would say something else. */
static int check_version(const struct host *host, const char *version, const char *path,
			 const grant_list *grants, struct error *err)
{
	setting_list settings = { 0 };
	bool readable = ini_read(version, path, host, &settings, err) == 0;

	list_each (grant, grants)
		if (!readable || !is_listed(&settings, grant))
			return error_set(err, "%s cannot be spelled in %s; rename it",
					 grant->subject, path);
	return 0;
}

/* The sandbox can write this file, so only a version that the user has accepted is built on. */
int grant_save(const struct host *host, const grant_list *grants, struct error *err)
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
	auto_free char *version = with_grants(host, text ? text : "", "\n", &settings, grants);
	auto_free char *saved = with_grants(host, bytes ? bytes : "", end, &settings, grants);

	if (text_equal(text, version))
		return 0;
	if (text && !bytes)
		return error_errno(err, "cannot read %s", path);
	if (check_version(host, version, path, grants, err) < 0 ||
	    trust_accept(host, version, err) < 0)
		return -1;
	if (file_replace(project_fd, TRUST_FILE, saved, strlen(saved), status.st_mode & 0666) < 0)
		return error_errno(err, "cannot write %s", path);
	say("saved in %s", path);
	return 0;
}
