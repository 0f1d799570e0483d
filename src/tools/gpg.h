/* The host's gpg-agent, through the socket that signs and decrypts but gives no key away. */
#pragma once

#include "plan/plan.h"
#include "plan/system.h"

/* The user's own public keys, and the trust in them. tools/credentials.c writes the contents. */
#define GPG_KEYS_FILE PLAN_OWN_DIR "/gpg-keys"
#define GPG_TRUST_FILE PLAN_OWN_DIR "/gpg-trust"

int plan_gpg_agent(struct plan *plan, struct error *err);
