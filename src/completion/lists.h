/* The lists that are generated from the tables. Each function prints one. */
#pragma once

/*
 * For the shells, one quoted word on each line, which is continued:
 *
 *   --OPTION:COUNT:VALUES:HELP   it takes COUNT arguments
 *   COMMAND:VALUES:HELP
 *
 * VALUES are the words to offer, among which FILE, DIR, VARIABLE, PROFILE and FRAGMENT stand for
 * what the shell is to look up.
 */
void shells_options(void);
void shells_commands(void);

/* In scdoc's markup. */
void manual_options(void);
void manual_bubblewrap_options(void);
void manual_commands(void);
void manual_keys(void);
/* Describes each of these files by the comment that it starts with. */
void manual_fragments(char *const *paths);
