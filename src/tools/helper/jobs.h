/*
 * The helper's jobs. Their inputs are written by tools/user_settings.c, tools/tracked.c and
 * tools/dev_shell.c. The job "settings" answers with these notes, in which order matters:
 *
 *   origin=TEXT    what the user knows the settings of the following notes as
 *   file=PATH      the file that has them, or "" if no sandbox can have written it
 *   once=TEXT      say this at the first launch
 *   path=PATH      follow it (plan/follow.h); hooks= is the same for what protects the user
 *   command=LINE   follow what it runs
 *   real=PATH      the host's file that the next note is about
 *   program=PATH   follow it, unless it is inside already
 *   missed=REASON  it could not come
 *   mount=PATH     put the file that was made for PATH there, unless the host's is inside
 *   seed=PATH      the same for a path in a home that is in memory
 *   authorities=PATH  a file of certificates that a tool trusts
 *   token=NAME     a secret for the broker, after its token-host and token-value or token-variable
 *   signs=FORMAT   the user signs commits here: "openpgp", "ssh" or "x509"
 */
#pragma once

#include "store/derived.h"

/* The parts of the job "settings". Each is in the file of its name. */
void derive_git(struct derived *derived);
void derive_ssh(struct derived *derived);
void derive_package_settings(struct derived *derived);
void derive_programs(struct derived *derived);
void derive_direnv_permissions(struct derived *derived);

int find_tracked(struct derived *derived, struct error *err);
int find_dev_shell_variables(struct derived *derived, struct error *err);
