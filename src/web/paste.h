/* Commands that the user pastes into a shell on the host. */
#pragma once

/*
 * "cd DIRECTORY && dev-sandbox ARGUMENTS", allocated; NULL if some shell or terminal would take a
 * part of the directory for something else.
 */
char *paste_command(const char *directory, const char *arguments);
