#include "ask/view.h"

#include "base/file.h"
#include "copy/plan.h"
#include "guard/plan.h"
#include "net/plan.h"

enum {
	VIEW_SIZE_MAX = 64 << 20
};

/* A field that is not NULL starts with "=". */
static void put(struct buffer *out, const char *text)
{
	buffer_add_text(out, text ? "=" : "");
	buffer_add_field(out, text ? text : "");
}

static void put_number(struct buffer *out, size_t number)
{
	auto_free char *text = text_format("%zu", number);

	put(out, text);
}

struct buffer view_encode(const struct plan *plan)
{
	struct buffer out = { 0 };

	put(&out, plan->profile);
	put_number(&out, plan->nested);
	put(&out, plan->copy->name);
	put(&out, net_mode_name(plan->net->mode));
	put_number(&out, plan->net->rules.count);
	list_each (rule, &plan->net->rules)
		put(&out, destination_format(&rule->to));
	put_number(&out, plan->guard->enabled);
	put_number(&out, plan->guard->rules.count);
	list_each (rule, &plan->guard->rules) {
		put_number(&out, rule->kind);
		put(&out, rule->text);
	}
	put_number(&out, plan->covers.count);
	list_each (cover, &plan->covers) {
		put_number(&out, cover->kind);
		put(&out, cover->path);
		put(&out, cover->origin);
	}
	put_number(&out, plan->mounts.count);
	list_each (row, &plan->mounts) {
		put_number(&out, row->kind);
		put(&out, row->target);
		put(&out, row->source);
		put(&out, row->content);
		put(&out, row->shows);
		put(&out, row->origin);
		put_number(&out, row->mode);
		put_number(&out, row->file);
		put_number(&out, row->read_only);
		put_number(&out, row->public_only);
	}
	return out;
}

static const char *next(strings *fields)
{
	if (!fields->count)
		return NULL;
	fields->count--;
	return text_after(*fields->items++, "=");
}

static unsigned next_number(strings *fields)
{
	const char *text = next(fields);

	return text ? (unsigned)strtoul(text, NULL, 10) : 0;
}

static struct mount next_row(strings *fields)
{
	struct mount row = { next_number(fields) };

	row.target = next(fields);
	row.source = next(fields);
	row.content = next(fields);
	row.shows = next(fields);
	row.origin = next(fields);
	row.mode = next_number(fields);
	row.file = next_number(fields);
	row.read_only = next_number(fields);
	row.public_only = next_number(fields);
	return row;
}

int view_decode(int fd, const struct host *host, struct view *view, struct error *err)
{
	struct buffer content = { 0 };

	if (file_read(fd, VIEW_SIZE_MAX, &content) < 0)
		return error_errno(err, "cannot read the sandbox's plan");

	strings fields = buffer_fields(&content);

	*view = (struct view){ .plan = plan_empty(host, next(&fields)) };
	view->plan.nested = next_number(&fields);
	view->copy = next(&fields);
	view->network = next(&fields);
	for (unsigned left = next_number(&fields); left; left--)
		list_add(&view->allowed, next(&fields));
	view->plan.guard->enabled = next_number(&fields);
	for (unsigned left = next_number(&fields); left; left--) {
		struct guard_rule rule = { next_number(&fields) };

		rule.text = next(&fields);
		list_add(&view->plan.guard->rules, rule);
	}
	for (unsigned left = next_number(&fields); left; left--) {
		/* No share that is added later outranks a cover. */
		struct cover cover = { .kind = next_number(&fields), .order = SIZE_MAX };

		cover.path = next(&fields);
		cover.origin = next(&fields);
		list_add(&view->plan.covers, cover);
	}
	for (unsigned left = next_number(&fields); left; left--)
		list_add(&view->plan.mounts, next_row(&fields));
	return 0;
}
