/* The user's decisions on held changes. Not for the launcher. */
#pragma once

#include "guard/held.h"

/* Puts them into the project. What one of them overwrites goes to the rejected ones. */
int decide_accept(const struct host *host, const held_list *changes, struct error *err);
int decide_reject(const struct host *host, const held_list *changes, struct error *err);

/* Prints a change's diff on `fd`, in colour if that is a terminal. */
void decide_show(const struct host *host, const struct held *held, int fd);

/* Shows each on the terminal and asks whether to accept it. The others stay held. */
int decide_ask(const struct host *host, const held_list *changes, struct error *err);
/* Names them on standard error, with the command that deals with them. */
void decide_tell(const held_list *changes);
