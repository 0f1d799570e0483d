/* See cli/verbs.h. */
REPORT(secrets)
