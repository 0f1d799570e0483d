#include "ask/desktop.h"

#include <string.h>

#include "ask/protocol.h"
#include "base/path.h"
#include "base/process.h"
#include "net/destination.h"
#include "plan/outside_env.h"
#include "plan/resolve.h"
#include "store/written.h"

enum {
	LINK_LENGTH_MAX = 4000
};

/* Whether no sandbox can change what `path` leads to. */
static bool is_trusted(const struct host *host, const char *path)
{
	struct resolved resolved = resolve_path(path);

	list_each (link, &resolved.links)
		if (written_includes(host, link->target))
			return false;
	return *path == '/' && !resolved.failure && !written_includes(host, resolved.path) &&
	       !path_below(resolved.path, host->state_dir);
}

/*
 * `argv` starts with a program's name, which this replaces with its path. A sandbox can have it run
 * unasked, so neither it nor what it finds on PATH may be a sandbox's to write.
 */
static int prepare(const struct host *host, const char **argv, struct program *program,
		   struct error *err)
{
	const char *name = argv[0], *search = getenv("PATH");
	strings directories = text_split(search ? search : "/usr/bin:/bin", ":"), env = { 0 };
	struct buffer kept = { 0 };

	argv[0] = NULL;
	list_each (directory, &directories) {
		if (!is_trusted(host, *directory))
			continue;

		char *path = path_join(*directory, name);

		buffer_format(&kept, "%s%s", kept.length ? ":" : "PATH=", *directory);
		if (!argv[0] && access(path, X_OK) == 0 && is_trusted(host, path))
			argv[0] = path;
	}
	if (!argv[0])
		return error_set(err, "the host has no %s, outside the paths that sandboxes write",
				 name);
	outside_inherit(host, &(strings){ (const char *[]){ "PATH" }, 1 }, &env);
	list_add(&env, kept.data);
	*program = (struct program){ argv, env.items, .background = true };
	return 0;
}

static int start(const struct host *host, const char **argv, struct error *err)
{
	struct program program;

	return prepare(host, argv, &program, err) < 0 || process_start(&program, err) < 0 ? -1 : 0;
}

/* A notification's body is markup, and notify-send first takes backslash escapes out of it. */
static char *as_body(const char *text)
{
	struct buffer printable = { 0 }, body = { 0 };

	buffer_add_printable(&printable, text, strlen(text), "\n");
	for (size_t i = 0; i < printable.length; i++) {
		char byte = printable.data[i];

		if (strchr("<>&\\", byte))
			buffer_add_text(&body, byte == '<'   ? "&lt;"
					       : byte == '>' ? "&gt;"
					       : byte == '&' ? "&amp;"
							     : "\\\\");
		else
			buffer_add(&body, &byte, 1);
	}
	free(printable.data);
	return buffer_take(&body);
}

int desktop_notify(const struct host *host, const char *summary, const char *body,
		   struct error *err)
{
	auto_free char *marked = text_format("[sandbox: %s] %s", path_name(host->project), summary);
	auto_free char *title = text_printable(marked), *text = as_body(body);

	return start(host,
		     (const char *[]){ "notify-send", "--app-name=dev-sandbox", "--", title, text,
				       NULL },
		     err);
}

char *desktop_link_origin(const char *url, struct error *err)
{
	const char *scheme = strncasecmp(url, "https://", 8) == 0  ? "https://"
			     : strncasecmp(url, "http://", 7) == 0 ? "http://"
								   : NULL;
	const char *rest = url + (scheme ? strlen(scheme) : 0);
	auto_free char *authority = text_slice(rest, strcspn(rest, "/?#"));
	auto_free char *printable = text_printable(url);
	struct destination destination;

	/* Browsers read a backslash as a slash, and what precedes an "@" only looks like a host. */
	if (!scheme || strpbrk(printable, "\\ ") || strchr(authority, '@') ||
	    strlen(url) > LINK_LENGTH_MAX) {
		error_set(
			err,
			"only http and https URLs can be opened from a sandbox, of at most %d bytes "
			"and without a user name, a space or a backslash",
			LINK_LENGTH_MAX);
		return NULL;
	}

	auto_free char *site = text_format("%s%s", scheme, authority);

	if (destination_parse_url(site, &destination, NULL, err) < 0)
		return NULL;

	auto_free char *place = destination_format(&destination);

	return text_format("%s%s", scheme, place);
}

int desktop_open(const struct host *host, const char *url, struct error *err)
{
	return start(host, (const char *[]){ "xdg-open", url, NULL }, err);
}

bool desktop_is_image(const char *bytes, size_t length)
{
	return length >= 12 && (!memcmp(bytes, "\x89PNG\r\n", 6) ||
				!memcmp(bytes, "\xff\xd8\xff", 3) || !memcmp(bytes, "GIF8", 4) ||
				(!memcmp(bytes, "RIFF", 4) && !memcmp(bytes + 8, "WEBP", 4)));
}

static bool capture_image(const struct host *host, const char **argv, struct buffer *image)
{
	struct program program;

	image->length = 0;
	/* The clipboard's owner may answer with text, whatever was asked for. */
	return prepare(host, argv, &program, UNREPORTED) == 0 &&
	       process_capture(&program, ASK_FILE_SIZE_MAX, image, UNREPORTED) == 0 &&
	       desktop_is_image(image->data, image->length);
}

bool desktop_clipboard_image(const struct host *host, struct buffer *image)
{
	const char *wayland[] = { "wl-paste", "--type", "image/png", NULL };
	const char *x11[] = { "xclip", "-selection", "clipboard", "-o", "-t", "image/png", NULL };

	return (getenv("WAYLAND_DISPLAY") && capture_image(host, wayland, image)) ||
	       (getenv("DISPLAY") && capture_image(host, x11, image));
}
