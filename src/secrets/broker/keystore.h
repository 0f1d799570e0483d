/* Java reads no PEM bundle. It gets a keystore in the JKS format, which every version reads. */
#pragma once

#include "base/text.h"

/* Each is one certificate in DER. */
typedef LIST(struct buffer) certificates;

/* `original` with `added`. If it is in another format, `system` takes the place of its entries. */
struct buffer keystore_extend(const struct buffer *original, const certificates *system,
			      const certificates *added);
