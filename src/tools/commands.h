/* See cli/verbs.h. */
REPORT(tools)
