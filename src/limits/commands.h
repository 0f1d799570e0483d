/* See cli/verbs.h. */
REPORT(limits)
