#include "web/html.h"

#include <string.h>

#include "base/embed.h"

EMBED(html_style, "src/web/page.css");
EMBED(html_script, "src/web/page.js");

/* Of the control characters, those in `kept` stay. */
static void add_text(struct buffer *out, const char *text, const char *kept)
{
	struct buffer safe = { 0 };

	buffer_add_printable(&safe, text, strlen(text), kept);

	auto_free char *printable = buffer_take(&safe);

	for (const char *rest = printable; *rest;) {
		size_t plain = strcspn(rest, "&<>\"'");

		buffer_add(out, rest, plain);
		rest += plain;
		if (*rest)
			buffer_format(out, "&#%d;", *rest++);
	}
}

void html_add(struct buffer *out, const char *markup, ...)
{
	va_list args;

	va_start(args, markup);
	for (const char *mark; (mark = strchr(markup, '%')); markup = mark + 2) {
		buffer_add(out, markup, (size_t)(mark - markup) + (mark[1] == '%'));
		if (mark[1] == 's')
			add_text(out, va_arg(args, const char *), "");
		else if (mark[1] == 'd')
			buffer_format(out, "%d", va_arg(args, int));
		else if (mark[1] != '%')
			abort();
	}
	va_end(args);
	buffer_add_text(out, markup);
}

void html_add_output(struct buffer *out, const char *text)
{
	html_add(out, "<pre>");
	/* What came through a terminal ends its lines with a carriage return too. */
	for (char *rest = text_copy(text), *line;
	     (line = strsep(&rest, "\n")) && (*line || rest);) {
		while (text_ends_with(line, "\r"))
			line[strlen(line) - 1] = '\0';
		add_text(out, line, "\t");
		html_add(out, "\n");
	}
	html_add(out, "</pre>");
}

void html_add_patch(struct buffer *out, const char *patch)
{
	auto_free char *copy = text_copy(patch);
	bool in_hunk = false;

	html_add(out, "<pre class=patch><code>");
	for (char *rest = copy; rest && *rest;) {
		char *line = strsep(&rest, "\n");
		const char *kind = *line == '+' ? "added" : *line == '-' ? "removed" : "same";

		in_hunk = *line == '@' || (in_hunk && strchr("+- \\", *line));
		if (!in_hunk || *line == '@')
			kind = in_hunk ? "hunk" : text_after(line, "diff ") ? "file" : "about";
		html_add(out, "<span class=%s>", kind);
		add_text(out, line, "\t");
		html_add(out, "\n</span>");
	}
	html_add(out, "</code></pre>");
}

void html_respond(const struct http_request *request, enum http_status status, const char *headers,
		  const char *title, const struct buffer *content)
{
	struct buffer document = { 0 };

	html_add(&document,
		 "<!doctype html>\n<html lang=en><meta charset=utf-8>"
		 "<meta name=viewport content='width=device-width, initial-scale=1'>"
		 "<title>%s · dev-sandbox</title><link rel=icon href='data:,'>"
		 "<link rel=stylesheet href='" HTML_STYLE_PATH "'>\n",
		 title);
	buffer_add(&document, content->data, content->length);
	http_respond(request, status, "text/html", headers, document.data);
	free(document.data);
}

void html_refuse(const struct http_request *request, enum http_status status, const char *title,
		 const char *reason)
{
	struct buffer content = { 0 };

	html_add(&content, "<main class=notice><h1>%s</h1><p>%s</p></main>\n", title, reason);
	html_respond(request, status, "", title, &content);
	free(content.data);
}
